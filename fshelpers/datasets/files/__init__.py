"""A user's file as a `Dataset`: cells (`sources`), then the table among them (`layout`), then each column's meaning."""

from fshelpers.datasets.files.load import column_name, load_table

__all__ = ["column_name", "load_table"]
