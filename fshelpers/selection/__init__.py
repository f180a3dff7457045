"""The selectors, one to a module."""
