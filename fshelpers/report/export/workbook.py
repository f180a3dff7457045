"""A formula as an Excel workbook. Users' names and labels are written as text cells, which formulas only point to."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from fshelpers.report.export.handover import Handover, Input, sealed_archive
from fshelpers.report.formula.expressions import Language
from fshelpers.report.formula.terms import LabelTerm, NumberTerm, Term

ROWS = 200
MOST_FORMULAS = 60_000
MOST_COLUMNS = 16_384
MOST_CLASSES = 40  # the formula that chooses among more would be too long for Excel
DAYS_BEFORE_1970 = 25_569
ROW = "§"  # stands for the row's number in a formula
OF_A_DATE = {"date": f"{{}}-{DAYS_BEFORE_1970}", "weekday": "WEEKDAY({},3)", "month": "MONTH({})", "hour": "HOUR({})"}
HOW_TO = (
    "Type or paste one row for each case into the sheet Predictions, under the blue headings. An empty cell is a "
    "missing value. For more rows, copy a whole row downward. The grey columns are the working, and the sheet Model "
    "has the numbers that it uses."
)


def as_workbook(handover: Handover) -> bytes:
    """The sheet Predictions has the inputs, the results and the working, and Model the numbers."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        predictions, model, marks, about = map(book.add_worksheet, ("Predictions", "Model", "Missing", "About"))
        given = list(dict.fromkeys([*handover.model.reading.identifiers, *handover.model.columns]))
        working = _Working(handover, given, _Tables(book, model), _Tables(book, marks))
        _write_rows(book, predictions, handover, given, working.columns)
        about.set_column(0, 0, 110)
        about.write_string(0, 0, handover.title, book.add_format({"bold": True, "font_size": 14}))
        for row, note in enumerate([*handover.notes, HOW_TO], start=1):
            about.write_string(row, 0, note, book.add_format({"text_wrap": True, "valign": "top"}))
    return sealed_archive(file.getvalue())


class _Tables:
    """A sheet of small tables, one below another."""

    def __init__(self, book: Any, sheet: Any) -> None:
        self.sheet = sheet
        self.bold = book.add_format({"bold": True})
        self.row = 0
        sheet.set_column(0, 2, 34)

    def add(self, title: str, columns: dict[str, Sequence[Any]]) -> list[str]:
        """Write a table, and return the range of each column."""
        self.sheet.write_string(self.row, 0, title, self.bold)
        top, ranges = self.row + 2, []
        for place, (heading, cells) in enumerate(columns.items()):
            self.sheet.write_string(top - 1, place, heading)
            for row, cell in enumerate(cells, start=top):
                write = self.sheet.write_string if isinstance(cell, str) else self.sheet.write_number
                write(row, place, cell)
            ranges.append(f"{self.sheet.name}!{xl_range_abs(top, place, top + len(cells) - 1, place)}")
            self.row = max(self.row, top + len(cells) + 1)
        return ranges


class _Working:
    """`columns` are the heading and the formula of each column after the `given` ones: the results first."""

    def __init__(self, handover: Handover, given: list[str], tables: _Tables, marks: _Tables) -> None:
        formula = handover.formula
        self.tables = tables
        self.marks = marks
        self.start = len(given)
        self.columns = [(heading, "") for heading in formula.columns]
        cells = {}
        read = {
            feature: self._add(f"{feature}, as read", self._read(source, _cell(given.index(source.column))))
            for feature, source in handover.inputs.items()
        }
        for one in formula.sums:
            (intercept,) = tables.add(f"{one.name}: {one.meaning}".rstrip(": "), {"intercept": [one.intercept]})
            terms = []
            for term in one.terms:
                title, source = f"{one.name}: {term.feature}", handover.inputs[term.feature]
                terms.append(self._add(title, self._term(title, term, source, read[term.feature])))
            cells[one.name] = self._add(one.name, f"{intercept}+SUM({terms[0]}:{terms[-1]})")
        language = {
            **EXCEL,
            "name": cells.__getitem__,
            "label": lambda one: tables.add("A class", {"": [_plain(one)]})[0],
        }
        for name, step in formula.steps.items():
            cells[name] = self._add(name, step.in_language(language))
        self.columns[: len(formula.columns)] = [(heading, cells[name]) for heading, name in formula.columns.items()]

    def _add(self, heading: str, formula: str) -> str:
        self.columns.append((heading, formula))
        return _cell(self.start + len(self.columns) - 1)

    def _read(self, source: Input, cell: str) -> str:
        """A number or a trimmed text, and "" if it is missing. Text that is no number gives an error, as it should."""
        marks = [mark for mark in source.blanks if mark]
        (blanks,) = self.marks.add(f"{source.column}: marks of a missing value", {"text": marks})
        is_blank = f'OR(TRIM({cell})="",SUMPRODUCT(--EXACT({blanks},LOWER(TRIM({cell}))))>0)'
        number = f"IF(ISTEXT({cell}),VALUE({cell}),{cell}+0)"
        text = f'TRIM(SUBSTITUTE(SUBSTITUTE({cell},CHAR(9)," "),"\u00a0"," "))'
        value = text if source.kind == "label" else OF_A_DATE.get(source.kind, "{}").format(number)
        for low, high in source.sentinels:
            value = f'IF(AND({number}>={_number(low)},{number}<={_number(high)}),"",{value})'
        return f'IF(ISERROR({cell}),"",IF({is_blank},"",{value}))'

    def _term(self, title: str, term: Term, source: Input, cell: str) -> str:
        if isinstance(term, LabelTerm):
            value = self._of_labels(title, term, source, cell)
        else:
            value = self._of_a_number(title, term, cell)
        (missing,) = self.tables.add(f"{title}, if missing", {"adds": [term.missing]})
        return f"IF(LEN({cell})=0,{missing},{value})"

    def _of_labels(self, title: str, term: LabelTerm, source: Input, cell: str) -> str:
        """EXACT, since MATCH would take a label's * and ? for wildcards."""
        spellings = {text if source.exact else text.lower(): text for text in source.spellings}.values()
        values = [term.values[source.spellings[text]] for text in spellings]
        (other,) = self.tables.add(f"{title}, for any other label", {"adds": [term.other]})
        if not values:
            return other
        labels, adds = self.tables.add(title, {"label": list(spellings), "adds": values})
        is_it = f"EXACT(TRIM({labels}),{cell})" if source.exact else f"EXACT(LOWER(TRIM({labels})),LOWER({cell}))"
        return f"{other}+SUMPRODUCT({is_it}*({adds}-{other}))"

    def _of_a_number(self, title: str, term: NumberTerm, cell: str) -> str:
        (first,) = self.tables.add(f"{title}, at its lowest", {"adds": [term.values[0]]})
        if not len(term.knots):
            return first
        if term.stepped:
            cuts, adds = self.tables.add(title, {"from": term.knots.tolist(), "adds": term.values[1:].tolist()})
            return f"IF({cell}<MIN({cuts}),{first},LOOKUP({cell},{cuts},{adds}))"
        columns = {"from": term.knots, "adds there": term.values, "slope from there": np.append(term.slopes, 0)}
        knots, adds, slopes = self.tables.add(title, {name: column.tolist() for name, column in columns.items()})
        start, height, slope = (f"LOOKUP({cell},{knots},{column})" for column in (knots, adds, slopes))
        return f"IF({cell}<MIN({knots}),{first},{height}+({cell}-{start})*{slope})"


def _write_rows(book: Any, sheet: Any, handover: Handover, given: list[str], columns: list[tuple[str, str]]) -> None:
    if len(given) + len(columns) > MOST_COLUMNS:
        raise ValueError("The model needs more columns than a sheet has. Export it as SQL, or keep fewer features.")
    results = range(len(given), len(given) + len(handover.formula.columns))
    heading = {"bold": True, "text_wrap": True, "valign": "top"}
    blue, green, grey = (book.add_format(heading | {"bg_color": one}) for one in ("#D6EAF8", "#D5F5E3", "#EEEEEE"))
    kinds = {source.column: source.kind for source in handover.inputs.values()}
    looks = {"number": {}, "label": {"num_format": "@"}} | dict.fromkeys(OF_A_DATE, {"num_format": "yyyy-mm-dd hh:mm"})
    for place, name in enumerate(given):
        sheet.write_string(0, place, name, blue)
        sheet.set_column(place, place, 17, book.add_format(looks[kinds.get(name, "label")]))
    rows = int(np.clip(MOST_FORMULAS // len(columns), 2, ROWS))
    for place, (name, formula) in enumerate(columns, start=len(given)):
        sheet.write_string(0, place, name, green if place in results else grey)
        for row in range(1, rows + 1):  # without a stored value, which LibreOffice would show and not compute
            sheet.write_formula(row, place, "=" + formula.replace(ROW, str(row + 1)), None, "")
    sheet.set_column(results[0], results[-1], 17)
    sheet.set_column(results[-1] + 1, len(given) + len(columns) - 1, 17, book.add_format({"font_color": "#777777"}))
    is_unused = f"=COUNTA($A2:{xl_rowcol_to_cell(1, len(given) - 1, col_abs=True)})=0"
    unseen = {"type": "formula", "criteria": is_unused, "format": book.add_format({"font_color": "#FFFFFF"})}
    sheet.conditional_format(1, len(given), rows, len(given) + len(columns) - 1, unseen)
    sheet.freeze_panes(1, 0)


def _cell(column: int) -> str:
    return f"{xl_col_to_name(column)}{ROW}"


def _plain(label: Any) -> str | float:
    return label if isinstance(label, int | float) and not isinstance(label, bool) else str(label)


def _number(value: float) -> str:
    return f"({float(value)!r})".upper() if value < 0 else repr(float(value)).upper()


def _of_largest(*operands: str) -> str:
    count = len(operands) // 2
    if count > MOST_CLASSES:
        raise ValueError(f"A workbook can choose among {MOST_CLASSES} classes, not {count}. Export the model as SQL.")
    leads, labels = operands[:count], operands[count:]
    tests = (f"IF({leads[place]}>=MAX({','.join(leads[place + 1 :])}),{labels[place]}," for place in range(count - 1))
    return "".join(tests) + labels[-1] + ")" * (count - 1)


EXCEL: Language = {
    "number": _number,
    "+": "({}+{})".format,
    "-": "({}-{})".format,
    "*": "({}*{})".format,
    "/": "({}/{})".format,
    "exp": "EXP({})".format,
    "ln": "LN({})".format,
    "at_least": "MAX({},{})".format,
    "at_most": "MIN({},{})".format,
    "if_reaches": "IF({}>={},{},{})".format,
    "of_largest": _of_largest,
}
