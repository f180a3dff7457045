"""Classical statistics: likelihoods and their solver, Cox models, survival curves, tests and intervals."""
