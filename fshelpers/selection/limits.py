"""The size limit of a selector that spreads each category over several inputs."""

from fshelpers.core.table import Table


def check_size(selector: object, table: Table, most_inputs: int, most_cells: int) -> None:
    """Refuse a table that is too large, before it is encoded."""
    rows, columns = table.values.shape
    inputs = columns + sum(len(levels) - 1 for levels in table.schema.levels.values() if len(levels) > 2)
    if inputs > most_inputs or rows * inputs > most_cells:
        raise ValueError(
            f"{type(selector).__name__} takes up to {most_inputs:,} inputs and {most_cells:,} cells, and X has "
            f"{rows:,} rows by {inputs:,} inputs (a category has one for each level). "
            "Use a sample of the rows, or MRMRSelector."
        )
