"""Numbers as a reader wants them: rounded, in their own units, and a loss without its minus sign."""

from decimal import Decimal
from math import floor, isfinite, log10

from fshelpers.models.wording import as_shown, is_loss
from fshelpers.report.verdict import Score

CURRENCIES = "$€£¥"


def amount(value: float, unit: str = "", digits: int = 3) -> str:
    """A number to so many significant digits, such as 17,500 or 0.0213."""
    if not isfinite(value):
        return "undefined"
    places = digits - 1 - floor(log10(abs(value))) if value else 0
    text = f"{round(value, places):z,.{max(places, 0)}f}" if -12 < places < 9 else f"{value:.{digits - 1}e}"
    return with_unit(text.replace("-", "−"), unit)


def plain_number(value: float) -> str:
    """A number that is round already, such as 0.00002, 1973 or 150,000, without a needless exponent."""
    style = f"z{',' if abs(value) >= 10_000 else ''}{'f' if 1e-12 < abs(value) < 1e15 else 'g'}"
    return format(Decimal(f"{value:.15g}"), style).replace("-", "−")


def with_unit(text: str, unit: str) -> str:
    """Such as $20, 5% or 10 kg."""
    if unit and unit in CURRENCIES:
        return f"{unit}{text}"
    return f"{text}{unit}" if unit == "%" else f"{text} {unit}".strip()


def price(cost: float) -> str:
    """A cost as it was given, without the rounding errors of a sum."""
    return f"{cost:,.10g}"


def percent(share: float) -> str:
    """A share that is rounded to neither 0% nor 100% unless it is that."""
    if not isfinite(share):
        return "undefined"
    if 0 < min(share, 1 - share) < 0.0005:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def exact_percent(share: float) -> str:
    """A threshold or a share that was asked for, with the digits that tell it from 0 and from 1."""
    places = 1 - floor(log10(max(min(share, 1 - share), 1e-12)))
    return f"{round(100 * share, max(places - 1, 1)):.12g}%"


def percent_range(low: float, high: float) -> str:
    """Such as ``12% to 30%``; empty if it is undefined."""
    return f"{percent(low)} to {percent(high)}" if isfinite(low) and isfinite(high) else ""


def risk_range(low: float, high: float) -> str:
    """The risks from one cut-off to under the next."""
    if high >= 1:
        return f"{exact_percent(low)} or more" if low else "any"
    return f"{exact_percent(low)} to under {exact_percent(high)}" if low else f"under {exact_percent(high)}"


def in_metric(value: float, metric: str) -> str:
    """A figure on the scale of the metric. Only a loss can have the target's own scale."""
    if is_loss(metric) or not abs(value) < 100:
        return amount(value)
    return f"{value:z.3f}".replace("-", "−")


def score_text(score: float, metric: str) -> str:
    """A score, or the loss that it stands for."""
    return in_metric(as_shown(score, metric), metric)


def interval_text(score: Score, metric: str) -> str:
    """The interval's ends, the lower first."""
    if not (isfinite(score.low) and isfinite(score.high)):
        return "undefined"
    low, high = sorted(as_shown(end, metric) for end in (score.low, score.high))
    return f"{in_metric(low, metric)} to {in_metric(high, metric)}"


def with_interval(score: Score, metric: str) -> str:
    """Such as ``0.841 (95% interval 0.829 to 0.853)``."""
    return f"{score_text(score.score, metric)} (95% interval {interval_text(score, metric)})"
