"""Unpenalised linear, logistic and Cox regression, for intervals and tests.

statsmodels has no weights in its multinomial and Cox models, and its Cox model loops over the times in Python. The
tests hold these fits equal to statsmodels' wherever it has the model.
"""

from fshelpers.stats.regression.fit import Fit, independent_columns, maximise
from fshelpers.stats.regression.sandwich import Dependence

__all__ = ["Dependence", "Fit", "independent_columns", "maximise"]
