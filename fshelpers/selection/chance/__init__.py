"""Whether a relation to the target is more than chance: p-values of single features, and a test of the best of all."""
