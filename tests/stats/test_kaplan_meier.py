import numpy as np
import pytest
from scipy.stats import CensoredData, ecdf

from fshelpers.plots.survival import plot_risk_groups
from fshelpers.stats.kaplan_meier import kaplan_meier

TIME = np.ceil(10 * np.random.default_rng(0).exponential(size=90))
EVENT = (np.arange(90) % 3 > 0) & (TIME.max() > TIME)


def test_the_curve_and_its_interval_are_scipys():
    peer = ecdf(CensoredData.right_censored(TIME, ~EVENT)).sf
    interval = peer.confidence_interval(method="log-log")
    expected = np.column_stack([peer.probabilities, interval.low.probabilities, interval.high.probabilities])
    np.testing.assert_allclose(kaplan_meier(TIME, EVENT).iloc[1:], expected)


def test_whole_weights_give_the_curve_of_repeated_rows_and_their_scale_does_not_matter():
    weights = np.arange(90) % 4
    weighted = kaplan_meier(TIME, EVENT, weights)
    repeated = kaplan_meier(np.repeat(TIME, weights), np.repeat(EVENT, weights))
    np.testing.assert_allclose(weighted["survival"], repeated["survival"])
    np.testing.assert_allclose(weighted, kaplan_meier(TIME, EVENT, weights / 1000))


@pytest.mark.parametrize(
    ("risk", "sizes"),
    [(-np.arange(90), [30, 30, 30]), (np.arange(90) < 5, [85, 5]), (np.where(np.arange(90) < 10, np.nan, 0), [80])],
)
def test_the_figure_counts_the_rows_of_each_group(risk, sizes):
    axes = plot_risk_groups(TIME, EVENT, risk).axes[0]
    assert [int(text.get_text()) for text in axes.texts if text.xy[0] == 0 and text.get_text().isdigit()] == sizes
    assert len(axes.lines) == len(axes.collections) == len(sizes)


def test_the_highest_risk_is_drawn_lowest():
    low, _, high = plot_risk_groups(TIME, np.ones(90), -TIME).axes[0].lines
    assert "high risk" in high.get_label() and high.get_xdata().max() < low.get_xdata()[1]


def test_an_event_coded_1_and_2_is_refused():
    with pytest.raises(ValueError, match="censored"):
        plot_risk_groups(TIME, EVENT + 1, TIME)
