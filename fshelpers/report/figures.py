"""The figures of a study. Each is about as wide as a phone, so a page can set them in one column or several."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fshelpers.core.processes import with_spare_workers
from fshelpers.core.quiet import ignoring
from fshelpers.models.fold import ALL_COLUMNS
from fshelpers.models.wording import metric_label
from fshelpers.plots import decisions, performance
from fshelpers.plots.bars import draw_bars, height_for
from fshelpers.plots.labels import shortened, wrapped
from fshelpers.plots.profiles import draw_curve, draw_profile, shared_span
from fshelpers.plots.scores import draw_costs, draw_learning_curve, draw_panels
from fshelpers.plots.survival import draw_risk_groups
from fshelpers.report.findings import Findings
from fshelpers.report.presenters import PRESENTERS

WIDTH = 3.7
HEIGHT = 2.9
WIDE = 6.5
MOST_BARS = 30
MOST_RIVALS = 5
MOST_CURVES = 6
LOOK: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # where it would be anyway, but matplotlib then measures no ticks to find that out
    "legend.fontsize": 8,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#999999",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#E8E8E8",
    "svg.fonttype": "none",  # the reader's own fonts then draw any script
    "svg.hashsalt": "fshelpers",
}


class NotebookFigure(Figure):
    """A figure that shows in a notebook, although pyplot does not know of it."""

    def _repr_svg_(self) -> str:
        return as_svg(self).decode()


class Gallery:
    """A study's figures, each drawn when it is first wanted."""

    def __init__(self, found: Findings) -> None:
        self._drawings = _drawings(found) if found.verdict.has_model else {}
        self._svg: dict[str, bytes] = {}
        self.names = list(self._drawings)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Figures for the user to show, change or save."""
        return {name: self.figure(name) for name in self.names}

    def figure(self, name: str) -> Figure:
        """A new figure, whose look owes nothing to the user's settings."""
        with matplotlib.style.context(["default", LOOK]):
            figure = NotebookFigure(figsize=(WIDTH, HEIGHT), layout="constrained")
            FigureCanvasAgg(figure)
            axes = figure.subplots()
            self._drawings[name](axes)
            turned = [label.get_text() for label in axes.get_xticklabels() if label.get_rotation()]
            upright = [len(line) for text in turned for line in text.splitlines()]
            lines = axes.get_title().count("\n")
            figure.set_figheight(figure.get_figheight() + 0.06 * max(upright, default=0) + 0.16 * lines)
        return figure

    def svg(self, name: str) -> bytes:
        """The figure as the page shows it."""
        if name not in self._svg:
            missing = [name, *(other for other in self.names if other != name and other not in self._svg)]
            drawn = with_spare_workers(self._new_svg, missing, "Drawing")  # whoever wants one wants them all
            self._svg |= zip(missing, drawn, strict=True)
        return self._svg[name]

    def _new_svg(self, name: str) -> bytes:
        """`savefig` draws a figure twice if it has a layout engine, so the layout is done first and the engine goes."""
        figure: Any = self.figure(name)
        FigureCanvasSVG(figure)
        figure.set_dpi(72)
        with _saving():
            figure.get_layout_engine().execute(figure)
            figure.set_layout_engine(None)
        return as_svg(figure)

    def __getstate__(self) -> dict[str, Any]:
        """A worker needs no figure that is already drawn."""
        return {name: value for name, value in vars(self).items() if name != "figures"}


def as_svg(figure: Figure) -> bytes:
    """The same bytes for the same figure."""
    file = io.BytesIO()
    with _saving():
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


@contextmanager
def _saving() -> Iterator[None]:
    with (
        matplotlib.style.context(["default", LOOK]),
        ignoring("Glyph .* missing|Matplotlib currently does not support"),
    ):
        yield


def stability_rows(found: Findings) -> pd.DataFrame:
    """The kept features, and the others that the folds chose most often."""
    features = found.tables["features"].dropna(subset="rank").sort_values("frequency", ascending=False, kind="stable")
    rivals = features[~features["kept"] & (features["frequency"] > 0)]
    return pd.concat([features[features["kept"]].head(MOST_BARS), rivals.head(MOST_RIVALS)])


def _drawings(found: Findings) -> dict[str, Callable[[Axes], Any]]:
    tables, setting = found.tables, found.setting
    drawings: dict[str, Callable[[Axes], Any]] = {"contributions": partial(_contributions, found=found)}
    if len(tables["panels"]) > 1:
        baselines = {ALL_COLUMNS: found.score(ALL_COLUMNS).score} if found.verdict.against_all else {}
        drawings["panels"] = partial(draw_panels, panels=tables["panels"], metric=setting.metric, baselines=baselines)
    if "budgets" in tables:
        drawings["costs"] = partial(
            draw_costs, panels=tables["panels"], budgets=tables["budgets"], metric=setting.metric
        )
    if found.verdict.kind == "selected":
        drawings["stability"] = partial(draw_stability, found=found)
    profiles = dict(list(tables["profiles"].groupby("feature", sort=False)))
    bottom, top = shared_span(tables["profiles"])
    are_shares = bool(setting.class_counts)
    measure = PRESENTERS[setting.task].profile_axis(setting)
    look: dict[str, Any] = {
        "measure": measure,
        "span": (bottom, min(top, 1) if are_shares else top),
        "are_shares": are_shares,
    }
    for number, (profile, title) in enumerate(zip(profiles.values(), shortened(profiles, 96), strict=True), start=1):
        drawings[f"feature_{number:02}"] = partial(draw_profile, profile=profile, title=title, **look)
    if (sizes := tables.get("sample_size")) is not None and (sizes["kind"] == "curve").any():
        drawings["learning_curve"] = partial(draw_learning_curve, table=sizes, metric=setting.metric)
    if "curves" in tables:
        drawings["roc"] = partial(performance.draw_roc, curves=tables["curves"])
        drawings["precision_recall"] = partial(performance.draw_precision_recall, curves=tables["curves"])
        drawings["calibration"] = partial(performance.draw_calibration, bins=tables["calibration"])
    if "decision" in tables and "curves" in tables:
        point = tuple(tables["decision"].set_index("measure").loc[["flagged", "sensitivity"], "value"])
        drawings["gains"] = partial(decisions.draw_gains, curves=tables["curves"], rule=point)
        drawings["lift"] = partial(decisions.draw_lift, curves=tables["curves"], rule=point)
        drawings["net_benefit"] = partial(
            decisions.draw_net_benefit, curves=tables["curves"], threshold=found.threshold
        )
    if "confusion" in tables:
        drawings["confusion"] = partial(_confusion, counts=tables["confusion"])
    if "residuals" in tables:
        drawings["agreement"] = partial(performance.draw_agreement, ranges=tables["residuals"], target=setting.target)
        drawings["residuals"] = partial(performance.draw_residuals, ranges=tables["residuals"], target=setting.target)
        drawings["errors"] = partial(performance.draw_errors, bars=tables["errors"], target=setting.target)
    if "risk_groups" in tables:
        drawings["risk_groups"] = partial(_risk_groups, found=found)
    if "risk_calibration" in tables:
        drawings["risk_calibration"] = partial(_risk_calibration, bins=tables["risk_calibration"])
    return drawings | _curves(tables.get("formula"))


def _curves(formula: pd.DataFrame | None) -> dict[str, Callable[[Axes], Any]]:
    """The largest curves of a model that has one sum, all on one scale."""
    if formula is None or formula["sum"].iloc[0].startswith("score_"):
        return {}
    knots = formula[formula["sum"] == formula["sum"].iloc[0]].dropna(subset="knot")
    curves = sorted(knots.groupby("feature", sort=False), key=lambda pair: -np.ptp(pair[1]["value"]))[:MOST_CURVES]
    curves = [(feature, curve) for feature, curve in curves if len(curve) > 1]
    span = knots["value"].min(), knots["value"].max()
    return {
        f"curve_{number:02}": partial(draw_curve, curve=curve, feature=feature, span=span)
        for number, (feature, curve) in enumerate(curves, start=1)
    }


def _risk_calibration(axes: Axes, bins: pd.DataFrame) -> None:
    performance.draw_calibration(axes, bins)
    axes.get_legend().remove()  # type: ignore[union-attr]
    axes.set(xlabel="predicted risk by the horizon", ylabel="observed risk, 95% bar")


def _resize(axes: Axes, width: float, height: float) -> None:
    figure: Any = axes.figure
    figure.set_size_inches(width, height)


def _contributions(axes: Axes, found: Findings) -> None:
    shown = found.tables["contributions"].head(MOST_BARS)
    _resize(axes, WIDE, height_for(shown["feature"].tolist()))
    draw_bars(
        axes, shown["feature"].tolist(), shown["contribution"], ends=(shown["lower_quartile"], shown["upper_quartile"])
    )
    label = f"worsening of {metric_label(found.setting.metric)} when permuted (line: middle half of the folds)"
    axes.set(title="What each feature contributes on held-out rows", xlabel=wrapped(label, 60))


def draw_stability(axes: Axes, found: Findings) -> None:
    """How often the resamples chose each of `stability_rows`."""
    shown = stability_rows(found)
    _resize(axes, WIDE, height_for(shown["feature"].tolist()))
    draw_bars(axes, shown["feature"].tolist(), shown["frequency"], shown["kept"])
    axes.set(title="How often each feature was chosen", xlabel="share of the resamples", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _confusion(axes: Axes, counts: pd.DataFrame) -> None:
    _resize(axes, WIDTH, max(HEIGHT, 1 + 0.17 * counts["truth"].nunique()))
    performance.draw_confusion(axes, counts)


def _risk_groups(axes: Axes, found: Findings) -> None:
    _resize(axes, WIDTH + 0.2, 4.2)
    rising = bool(found.setting.competing)
    draw_risk_groups(axes, found.tables["risk_groups"], found.tables["at_risk"], found.setting.target, rising)
    axes.set_title(f"{'Cumulative incidence' if rising else 'Kaplan-Meier curves'} by held-out risk")
