"""Figures. They draw results and compute none."""
