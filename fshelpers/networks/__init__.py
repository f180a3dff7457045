"""Keras networks behind scikit-learn estimators, their training, and relevance indices."""
