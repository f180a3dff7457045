"""Opening the pickles of version 0.1.0. Nothing else in the package knows its modules or its attributes."""

from fshelpers.pickles.loading import load_pickle

__all__ = ["load_pickle"]
