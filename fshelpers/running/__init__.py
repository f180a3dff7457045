"""Papermill runs, reports, batches and the command line."""
