"""Classic selectors, kept for comparison. Unlike `ProbeSelector`, none of them controls its false discoveries."""

from fshelpers.core.lazy import lazy_names

__all__, __getattr__, __dir__ = lazy_names(
    __name__,
    {
        "genetic": ["GeneticSelector"],
        "gram_schmidt": ["GramSchmidtSelector"],
        "hvs": ["HVSSelector"],
        "sensitivity": ["SensitivitySelector"],
        "stepwise_lda": ["StepwiseLDASelector"],
    },
)
