"""A linear, additive or score model as a formula, from which the page and every export are made."""

from fshelpers.report.formula.building import Formula, formula_of, has_formula
from fshelpers.report.formula.writing import formula_lines, formula_tables, formula_text

__all__ = ["Formula", "formula_lines", "formula_of", "formula_tables", "formula_text", "has_formula"]
