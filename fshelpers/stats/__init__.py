"""Classical statistics: likelihoods and their solver, Cox models, survival curves and intervals."""
