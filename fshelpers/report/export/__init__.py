"""A study's model for use outside Python: as SQL, as a workbook, or as a calculator page."""

from pathlib import Path

from fshelpers.core.messages import joined
from fshelpers.report.export.handover import Handover, is_export
from fshelpers.report.findings import Findings
from fshelpers.report.formula import has_formula
from fshelpers.report.model import Model
from fshelpers.report.outputs import write_output

SUFFIXES = (".sql", ".xlsx", ".html")


def export_model(found: Findings, model: Model, path: Path, table: str | None, dialect: str | None) -> Path:
    """Write the kind of file that the path's suffix names, and return where it went."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"A model is exported as {joined(SUFFIXES)} files, and {path.name} is none. Rename it.")
    if suffix != ".sql" and (table is not None or dialect is not None):
        raise ValueError("table (--table) and dialect (--dialect) are for SQL. Leave them out, or name a .sql file.")
    if not has_formula(model):
        family = found.plain_family or "additive"
        raise ValueError(
            f"This model is {found.model}, which has no formula to export. Run the report again with --model {family} "
            f"(in Python, model={family!r}). Linear, additive and score models can be exported."
        )
    if path.exists() and not is_export(path):
        raise ValueError(f"{path} is no export, or has been changed since, so it is not replaced. Choose another name.")
    return write_output(path, _content(Handover.of(found, model), suffix, table, dialect), is_export)


def _content(handover: Handover, suffix: str, table: str | None, dialect: str | None) -> bytes:
    """Each format's library is loaded only if it is needed."""
    if suffix == ".sql":
        from fshelpers.report.export.sql import as_sql

        return as_sql(handover, "data" if table is None else table, dialect)
    if suffix == ".xlsx":
        from fshelpers.report.export.workbook import as_workbook

        return as_workbook(handover)
    from fshelpers.report.export.calculator import as_calculator

    return as_calculator(handover)
