"""A teacher's own exercises and exam. Their numbers and rules are drawn from a seed, so no public solution fits."""
