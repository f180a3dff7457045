"""The one judgement from which every sentence of a study follows."""

from dataclasses import dataclass
from typing import NamedTuple

LOSS_THAT_MATTERS = 0.1  # of the improvement over the baseline
CORRELATION_THAT_MATTERS = 0.4


class Score(NamedTuple):
    """A score or a difference of scores, and the ends of its 95% interval."""

    score: float
    low: float
    high: float

    def as_facts(self, name: str) -> dict[str, float]:
        """The three numbers, by names that begin with this one."""
        return {f"{name}_{part}": value for part, value in self._asdict().items()}

    @classmethod
    def among(cls, facts: dict[str, float], name: str) -> "Score | None":
        """The reverse of `as_facts`."""
        return cls(*(facts[f"{name}_{part}"] for part in cls._fields)) if f"{name}_score" in facts else None


@dataclass(frozen=True)
class Verdict:
    """What may be said.

    Attributes
    ----------
    kind : {"selected", "keep_all", "no_signal"}
    confirmed : bool
        Whether held-out rows are surely predicted better than by the baseline. If not, features are only candidates.
    against_all : {"better", "same", "unsure", "worse"} or None
        The selection beside all features; None where there is no selection to compare. It is the same only if the
        interval excludes a loss that matters.
    diffuse : bool
        Whether all features together beat the baseline, although no set of them could be recommended.
    too_little_evidence : bool
        Whether nothing was found in so few independent rows that a useful feature could have been missed.
    may_be_leakage : bool
        Whether all the signal lies in features that give the target away, so that it cannot be confirmed.
    """

    kind: str
    confirmed: bool
    against_all: str | None = None
    diffuse: bool = False
    too_little_evidence: bool = False
    may_be_leakage: bool = False

    @property
    def has_model(self) -> bool:
        """Whether any feature was found, so that there is something to describe and to predict with."""
        return self.kind != "no_signal"


class Evidence(NamedTuple):
    """What nested validation showed.

    Attributes
    ----------
    found_share : float
        The share of the folds that found any signal.
    gains, all_gain : bool
        Whether the selection, and a model of all features, surely beat the baseline.
    improvement : float
        The better of their two leads over the baseline, in the metric.
    against_all : Score
        The selection's score less that of all features.
    detectable : float
        The weakest correlation with the target that a feature could have, and still most likely be found.
    """

    found_share: float
    gains: bool
    all_gain: bool
    improvement: float
    against_all: Score
    detectable: float


def decide(choice: str, evidence: Evidence) -> Verdict:
    """Weigh the `choice` on all rows against nested validation, which has the last word where it is sure."""
    if not evidence.gains and (choice == "no_signal" or evidence.found_share < 0.5):
        seen_by_some = choice != "no_signal" or evidence.found_share >= 0.5
        too_little = seen_by_some or evidence.detectable > CORRELATION_THAT_MATTERS
        return Verdict("no_signal", False, None, evidence.all_gain, too_little and not evidence.all_gain)
    if choice == "keep_all":
        return Verdict("keep_all", evidence.gains)
    return Verdict("selected", evidence.gains, _beside_all(evidence))


def _beside_all(evidence: Evidence) -> str:
    difference = evidence.against_all
    if difference.low > 0:
        return "better"
    if difference.high < 0:
        return "worse"
    return "same" if difference.low >= -LOSS_THAT_MATTERS * max(evidence.improvement, 0) else "unsure"
