"""Slides that are built from a lesson itself, so that they cannot disagree with it."""
