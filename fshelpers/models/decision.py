"""Which rows of two classes to flag, and the probabilities in a population that has another share of positives."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Self

import numpy as np
from scipy.special import expit, logit

from fshelpers.core.messages import check_number, joined

DIGITS = 3
NEAREST_TO_CERTAINTY = 1e-12


@dataclass(frozen=True)
class Rule:
    """What the user asked for: the `value` of a "threshold", a "top" share or a "sensitivity", if anything."""

    kind: str = "metric"
    value: float | None = None
    prevalence: float | None = None

    @classmethod
    def read(cls, prevalence: float | None, **rules: float | None) -> Self:
        """Check the arguments of those names."""
        given = {kind: value for kind, value in rules.items() if value is not None}
        if len(given) > 1:
            raise ValueError(f"Give one rule, not {joined([f'--{kind}' for kind in given])}: each sets the threshold.")
        for name, value in (given | {"prevalence": prevalence}).items():
            if value is not None:
                check_number(f"{name} (--{name}), a share such as 0.15 for 15%,", value, 0, 1)
        kind, value = next(((kind, float(value)) for kind, value in given.items()), ("metric", None))
        return cls(kind, value, prevalence and float(prevalence))

    @property
    def is_set(self) -> bool:
        """Whether the user asked for anything."""
        return self != Rule()

    def population_weights(self, is_positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weights with which the rows stand for the population."""
        rate = np.average(is_positive, weights=weights)
        if self.prevalence is None or not 0 < rate < 1:
            return weights
        return weights * np.where(is_positive, self.prevalence / rate, (1 - self.prevalence) / (1 - rate))


@dataclass(frozen=True)
class Decision:
    """A row is flagged if the positive class's probability is `threshold` or more, once its log-odds got `shift`."""

    threshold: float
    shift: float = 0.0

    @classmethod
    def choose(
        cls, rule: Rule, own: float, rate: float, risks: np.ndarray, is_positive: np.ndarray, weights: np.ndarray
    ) -> Self:
        """From some rows' `risks`. `own` is the model's threshold, and `rate` the share of positives in training."""
        shift = 0.0 if rule.prevalence is None else float(logit(rule.prevalence) - _log_odds(np.array(rate)))
        shifted = cls(own, shift).probabilities
        if rule.value is None:
            return cls(float(shifted(np.array(own))), shift)
        if rule.kind == "threshold":
            return cls(rule.value, shift)
        counted = rule.population_weights(is_positive, weights) if rule.kind == "top" else weights * is_positive
        counted = counted if counted.any() else weights
        levels, places = np.unique(-shifted(risks), return_inverse=True)
        reached = np.bincount(places, counted).cumsum() / counted.sum()
        if rule.kind == "top" and len(levels) == 1:  # no row is likelier than another
            return cls(1.0, shift)
        last = np.abs(reached - rule.value).argmin() if rule.kind == "top" else np.argmax(reached >= rule.value - 1e-12)
        return cls(_rounded_down(float(-levels[last])), shift)

    def probabilities(self, of_the_model: np.ndarray) -> np.ndarray:
        """Those of the positive class in the population."""
        return expit(logit(of_the_model) + self.shift) if self.shift else of_the_model

    def codes_for(self, risks: np.ndarray, positive: int) -> np.ndarray:
        """The position of the class that each of those `probabilities` leads to, given that of the positive one."""
        return np.where(risks >= self.threshold, positive, 1 - positive)


def _log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(np.clip(probability, NEAREST_TO_CERTAINTY, 1 - NEAREST_TO_CERTAINTY))


def _rounded_down(probability: float) -> float:
    """To a few digits of its distance from 0 or 1, so that the page can state the very rule."""
    places = DIGITS - ceil(log10(max(min(probability, 1 - probability), NEAREST_TO_CERTAINTY)))
    return floor(probability * 10**places) / 10**places
