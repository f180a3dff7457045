"""The selectors, each in a folder, and what they share."""
