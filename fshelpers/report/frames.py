"""A study's tables, which print whole."""

import textwrap

import pandas as pd

WIDTH = 110
LEAST_WIDTH_OF_A_LIST = 40


class StudyTable(pd.DataFrame):
    """A DataFrame that prints every column. pandas would leave some out, to make room for the lists of features."""

    def __repr__(self) -> str:
        table = pd.DataFrame(self)
        if "features" not in table or not 0 < len(table) <= (pd.get_option("display.max_rows") or len(table)):
            with pd.option_context("display.max_columns", None, "display.max_colwidth", None, "display.width", WIDTH):
                return repr(table)
        lines = table.drop(columns="features").to_string(float_format="{:.3g}".format).splitlines()
        lists = ["features", *(", ".join(map(str, one)) if isinstance(one, list) else "" for one in table["features"])]
        if len(lines) != len(lists):  # the index has a name
            return table.to_string()
        indent = len(lines[0]) + 2
        width = max(WIDTH - indent, LEAST_WIDTH_OF_A_LIST)
        texts = [f"\n{' ' * indent}".join(textwrap.wrap(text, width, break_long_words=False)) for text in lists]
        return "\n".join(f"{line}  {text}".rstrip() for line, text in zip(lines, texts, strict=True))

    def _repr_html_(self) -> str | None:
        with pd.option_context("display.max_columns", None, "display.max_colwidth", None):
            return super()._repr_html_()
