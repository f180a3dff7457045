"""Settling the last features of a ranking's small set, where the inner scores are too close to tell."""

from fshelpers.selection.auto.candidates import Candidate
from fshelpers.selection.auto.exploration import LARGEST_REFINED, LEAST_LEAD, Exploration
from fshelpers.selection.auto.rankings.methods import SET_SEARCHES
from fshelpers.selection.auto.size_rule import noise_of


def settle(exploration: Exploration, winner: Candidate) -> Candidate:
    """Tests on the whole table propose another size, and the folds may refuse it.

    The last features go if they are within chance. Otherwise the next one comes in, if it clearly adds to the others.
    """
    method, whole = exploration.method_of(winner), exploration.whole
    if winner.size > LARGEST_REFINED or method in SET_SEARCHES:
        return winner
    forced = len(exploration.tried.units.kept)
    shown = max(forced + whole.count_shown(method, winner.size - forced), 1)
    if shown < winner.size:
        smaller = exploration.candidate(method, shown)
        gain, noise = _gain(exploration, smaller, winner)
        return smaller if gain >= -2 * max(LEAST_LEAD, noise) else winner
    if winner.size < exploration.largest and whole.next_adds(method, winner.size - forced):
        larger = exploration.candidate(method, winner.size + 1)
        return larger if _gain(exploration, larger, winner)[0] > LEAST_LEAD else winner
    return winner


def _gain(exploration: Exploration, rival: Candidate, winner: Candidate) -> tuple[float, float]:
    """The rival's lead after its size penalty, and the standard error of such a lead."""
    exploration.attempt(rival)
    tried = exploration.tried
    candidates = [one for one in tried.trials if one != tried.baseline]
    net = exploration.penalised_gains(candidates)
    lead = net[candidates.index(rival)].mean() - net[candidates.index(winner)].mean()
    return float(lead), noise_of(net, tried.overlap)
