"""The self-checks of the exercises, one module to a lesson."""
