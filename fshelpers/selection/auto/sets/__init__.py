"""A search over sets of features, by the evidence of a cheap Bayesian model."""
