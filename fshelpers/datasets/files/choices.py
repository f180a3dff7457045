"""What the user said of a table's columns, by their positions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from fshelpers.datasets.files.options import as_list
from fshelpers.datasets.files.sheet import Sheet, as_text, tidy


@dataclass
class Choices:
    """`roles` and `kinds` give the argument of `load_table` that names a column; `load_table` describes the rest.

    `sentinels` holds the marks of a missing value for each position, and under None those for every column.
    """

    roles: dict[int, str]
    kinds: dict[int, str]
    sentinels: dict[int | None, list[str]]
    task: str = "auto"
    event_value: str | None = None
    codes: bool | None = None
    na_label: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    censored: str | None = None
    by_role: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.by_role = {role: position for position, role in reversed(self.roles.items())}

    @property
    def numeric_target(self) -> bool:
        """Whether the target cannot be classes."""
        return self.task == "regress" or "event" in self.by_role

    def marks(self, position: int) -> list[str]:
        """The marks of a missing value in one column."""
        return self.sentinels.get(None, []) + self.sentinels.get(position, [])


def named_by(table: Sheet, **arguments: object) -> dict[int, str]:
    """For each column that is named, the argument that names it. The arguments exclude each other."""
    chosen: dict[int, str] = {}
    for argument, wanted in arguments.items():
        for position in (table.find(column, argument) for column in as_list(wanted)):
            if chosen.setdefault(position, argument) != argument:
                raise ValueError(
                    f"Column {table.names[position]!r} is given as both {chosen[position]} and {argument}. Choose one."
                )
    return chosen


def sentinels(table: Sheet, missing: object) -> dict[int | None, list[str]]:
    """The argument `missing`, by position."""
    if isinstance(missing, Mapping):
        pairs = [(column, code) for column, codes in missing.items() for code in as_list(codes)]
    else:
        split = [(str(code).rpartition("="), code) for code in as_list(missing)]
        pairs = [(column, rest) if column.strip("<>") else (None, code) for (column, _, rest), code in split]
    found = defaultdict(list)
    for column, code in pairs:
        found[None if column is None else table.find(column, "missing")].append(tidy(as_text([code])[0].as_py()))
    return dict(found)


def split_event(table: Sheet, event: str | int | None) -> tuple[str | int | None, str | None]:
    """The argument `event` as a column, and the value that means an event if one is given."""
    if not isinstance(event, str) or "=" not in event or tidy(event) in table.names:
        return event, None
    column, _, value = event.rpartition("=")
    return column.rstrip("="), tidy(value)
