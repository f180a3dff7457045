"""Honest scores: error curves, nested validation, stability, and the study of one table."""
