"""From a study's model to its formula: sums of terms, and the steps from those to the columns of a prediction."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import logit

from fshelpers.models.additive import Additive
from fshelpers.models.blend import Blend
from fshelpers.models.calibration import LEAST_PROBABILITY, Calibration
from fshelpers.models.errors import LEVEL, ErrorModel
from fshelpers.models.points import Points
from fshelpers.models.tasks.classification import probability_column
from fshelpers.report.formula.expressions import Expression, call, in_numpy, label, named, number, total, within
from fshelpers.report.formula.terms import Probe, Sum, bends
from fshelpers.report.model import Model

LARGEST_POWER = 690.0  # of e, within which every database can compute


@dataclass(frozen=True, eq=False)
class Formula:
    """Each of the `steps` may use the `sums` and earlier steps. `columns` says which result each column holds."""

    sums: list[Sum] = field(default_factory=list)
    steps: dict[str, Expression] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)

    def step(self, name: str, expression: Expression) -> Expression:
        """Add a step, and return its result."""
        self.steps[name] = expression
        return named(name)

    def results(self, sums: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The columns of a prediction, given the value of each sum."""
        known = dict(sums)
        for name, expression in self.steps.items():
            known[name] = expression.in_language(in_numpy(known))
        return {column: known[name] for column, name in self.columns.items()}


def has_formula(model: Model) -> bool:
    """Whether the model is a linear, an additive or a score model."""
    return isinstance(blend := model.predictor.model_, Blend) and blend.recipe.is_plain


def formula_of(model: Model, intervals: bool = True) -> Formula:
    """The formula of a model that has one. The `intervals` of a number need a second sum, of their own."""
    builder = _Builder(model)
    if model.predictor.task == "survival":
        builder.add_risk()
    elif model.predictor.task == "regress":
        builder.add_number()
        if intervals and (errors := model.predictor.errors) is not None:
            builder.add_interval(errors)
    elif len(model.predictor.classes_) == 2:
        builder.add_two_classes()
    else:
        builder.add_classes()
    return builder.formula


class _Builder:
    """Each method follows one way from a member's outputs to a prediction, as `Blend` and `Model` go it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.blend: Blend = model.predictor.model_
        self.committee = self.blend.committee_
        self.member = self.committee.members[0]
        self.formula = Formula()

    def add_two_classes(self) -> None:
        decision, positive, threshold = self.model.decision, self.model.positive, self.model.threshold
        assert threshold is not None
        classes = self.model.predictor.classes_.tolist()
        slope, offsets = self._calibration
        sign = 1 if positive else -1
        shift = sign * (offsets[1] - offsets[0]) + (decision.shift if decision else 0)
        log_odds = self._output("log_odds", f"the log-odds of {classes[positive]}", 0, sign * slope, shift)
        reach = LARGEST_POWER if self.blend.recipe.calibration is None else -slope * logit(LEAST_PROBABILITY)
        odds_against = call("exp", within(log_odds, shift - reach, shift + reach) * -1)
        probability = self.formula.step("probability", number(1) / (number(1) + odds_against))
        self.formula.step("otherwise", number(1) - probability)
        labels = label(classes[positive]), label(classes[1 - positive])
        self.formula.step("prediction", call("if_reaches", probability, threshold, *labels))
        self.formula.columns["prediction"] = "prediction"
        for code, name in enumerate(classes):
            self.formula.columns[probability_column(name)] = "probability" if code == positive else "otherwise"

    def add_classes(self) -> None:
        classes, step = self.model.predictor.classes_.tolist(), self.formula.step
        slope, offsets = self._calibration
        scores = [self._output(f"score_{code + 1}", f"the score of {name}", code) for code, name in enumerate(classes)]
        scores = [within(score, -LARGEST_POWER, LARGEST_POWER) for score in scores]
        log_total = step("log_total", call("ln", total(call("exp", score) for score in scores)))
        least = -LARGEST_POWER if self.blend.recipe.calibration is None else np.log(LEAST_PROBABILITY)
        calibrated = [
            step(f"calibrated_{code + 1}", call("exp", call("at_least", score - log_total, least) * slope + offset))
            for code, (score, offset) in enumerate(zip(scores, offsets, strict=True))
        ]
        whole = step("calibrated_total", total(calibrated))
        shares = [step(f"probability_{code + 1}", one / whole) for code, one in enumerate(calibrated)]
        leads = [step(f"lead_{code + 1}", shares[code] * (1 / bar)) for code, bar in enumerate(self.blend.bars)]
        step("prediction", call("of_largest", *leads, *map(label, classes)))
        self.formula.columns["prediction"] = "prediction"
        self.formula.columns.update({probability_column(one): f"probability_{n + 1}" for n, one in enumerate(classes)})

    def add_number(self) -> None:
        scale, target = self.committee.scale, self.model.reading.target
        if scale.log:
            value = self._output("log_value", f"the logarithm of {target}", 0, scale.spread, scale.centre)
            value = call("exp", call("at_most", value, scale.ceiling))
            value = within(value, None, scale.limits[1]) * self.committee.smearing[0]
        else:
            value = within(self._output("value", str(target), 0, scale.spread, scale.centre), *scale.limits)
        self.formula.step("prediction", value)
        self.formula.columns["prediction"] = "prediction"

    def add_interval(self, errors: ErrorModel) -> None:
        """The root of the expected error is a sum of the features, and a curve of the prediction."""
        centre, factor = (part[0] for part in errors.coding)
        curves = {curve.column: curve.knots for curve in errors.root.curves}
        knots = np.unique([*curves.pop(errors.width, []), *(errors.bounds[:, -1] / factor + centre)])
        probe = self._probe(errors.bounds[:, : errors.width], curves)
        self.formula.sums.append(probe.sum_of("error_terms", lambda X: errors.roots(X, np.full(len(X), knots[0]))))
        knots, values = bends(knots, errors.roots(np.zeros((len(knots), errors.width)), knots))
        prediction = named("prediction")
        pieces = zip(knots, knots[1:], np.diff(values) / np.diff(knots), strict=False)
        rise = total((within(prediction, low, high) - low) * slope for low, high, slope in pieces)
        root = self.formula.step("error_root", named("error_terms") + rise)
        root = self.formula.step("held_root", call("at_least", root, errors.least_root))
        for end, multiple in zip(("low", "high"), errors.multiples(LEVEL), strict=True):
            self.formula.step(end, within(prediction + root * root * multiple, *errors.limits))
            self.formula.columns[end] = end

    def add_risk(self) -> None:
        log_ratio = self._output("log_hazard_ratio", "the log hazard ratio", 0)
        self.formula.columns["prediction"] = "log_hazard_ratio"
        if self.model.horizon is None:
            return
        step, periods = self.formula.step, self.blend.hazards_.periods(self.model.horizon)
        own = call("exp", log_ratio)
        if self.blend.competing_ is None:
            step("risk", number(1) - _remaining(own * periods[:, 0].sum()))
        else:
            meaning = "the log hazard ratio of the competing events"
            log_other = self._output("competing_log_hazard_ratio", meaning, 0, member=self.blend.competing_)
            own, other = step("hazard_ratio", own), step("competing_hazard_ratio", call("exp", log_other))
            free = [number(1)]
            for period, (so_far, others_so_far) in enumerate(periods.cumsum(axis=0), start=1):
                free.append(step(f"free_{period}", _remaining(own * so_far + other * others_so_far)))
            shares = [own * first / (own * first + other * second) for first, second in periods]
            step(
                "risk",
                total((before - after) * share for before, after, share in zip(free, free[1:], shares, strict=False)),
            )
        self.formula.columns[self.model.risk_column] = "risk"

    @property
    def _calibration(self) -> Calibration:
        return self.blend.recipe.calibration or Calibration(1.0, np.zeros(len(self.blend.classes_)))

    def _output(
        self, name: str, meaning: str, output: int, factor: float = 1.0, shift: float = 0.0, member: Any = None
    ) -> Expression:
        """One output of a member, times a factor and plus a shift. That of a points score goes by its total."""
        member = self.member if member is None else member
        limits, clipped = (self.committee.low, self.committee.high), self.committee.clipped
        if not isinstance(member, Points):
            curves = {curve.column: curve.knots for curve in member.curves} if isinstance(member, Additive) else {}
            probe = self._probe(limits, curves)
            self.formula.sums.append(
                probe.sum_of(name, lambda X: shift + factor * member.outputs(clipped(X))[:, output], meaning)
            )
            return named(name)
        # Points count toward the positive class, and the least that a row can have is 0.
        sign = -1 if factor < 0 else 1
        probe = self._probe(limits, {bands.column: bands.cuts for bands in member.bands}, stepped=True)
        points = probe.sum_of(
            "points" if len(member.intercept) == 1 else f"points_{output + 1}",
            lambda X: sign * member.totals(clipped(X))[:, output],
        )
        if points.name not in [known.name for known in self.formula.sums]:
            self.formula.sums.append(Sum(points.name, 0.0, points.terms, meaning))
        unit = sign * factor * member.unit
        start = shift + factor * member.intercept[output] + unit * points.intercept
        return self.formula.step(name, named(points.name) * unit + start)

    def _probe(self, limits: Any, knots: dict[int, np.ndarray], stepped: bool = False) -> Probe:
        return Probe(self.model.predictor.encoder_, self.model.predictor.schema, limits, knots, stepped)


def _remaining(cumulative_hazard: Expression) -> Expression:
    return call("exp", call("at_most", cumulative_hazard, LARGEST_POWER) * -1)
