"""What could be measured in place of a kept feature, or of the whole panel, and what that would score."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.evaluation.stability import LEAST_SIMILARITY, MOST_STAND_INS, stand_ins
from fshelpers.models.metrics import within_range
from fshelpers.report.findings import ALTERNATIVES, SELECTION
from fshelpers.report.validation import Validation
from fshelpers.selection.auto.sets.search import LARGEST_GROWN

SOMEWHAT_SIMILAR = 0.3
MOST_CONSIDERED = 15
LEAST_WON_BACK = 0.5  # of the evidence that is lost without the feature
MOST_SCORED = 20  # swaps
LOSS_THAT_IS_SMALL = 0.02  # of the improvement over the baseline


def describe_alternatives(validation: Validation) -> pd.DataFrame:
    """The rows of `Study.alternatives`: each kept feature's swaps, and then whole panels."""
    found = validation.found
    if validation.verdict.kind != "selected":
        return pd.DataFrame(columns=ALTERNATIVES)
    swaps = list(_swaps(validation))
    first_choices_first = sorted(range(len(swaps)), key=lambda number: swaps[number]["place"])
    for number in first_choices_first[:MOST_SCORED]:
        swaps[number] |= _scored(validation, swaps[number]["positions"])
    places = {name: place for place, name in enumerate(dict.fromkeys(swap["feature"] for swap in swaps))}
    swaps.sort(key=lambda swap: (places[swap["feature"]], -swap.get("score", -np.inf)))
    panels = [{"positions": positions, **_scored(validation, positions)} for positions in _other_panels(validation)]
    rows = [*swaps, *(panel for panel in panels if panel["as_good"])]
    for row in rows:
        row |= {"features": found.names(row["positions"]), "cost": found.cost(row["positions"])}
    table = pd.DataFrame(rows).reindex(columns=ALTERNATIVES)
    return table if found.units.has_costs else table.drop(columns="cost")


def substitutes_among(alternatives: pd.DataFrame) -> pd.DataFrame:
    """The swaps of one feature for another."""
    swaps = alternatives.dropna(subset="substitute")
    return swaps[["feature", "substitute", "similarity", "swapped"]].reset_index(drop=True)


def _swaps(validation: Validation) -> Iterator[dict[str, Any]]:
    """A substitute is a near-copy, or a related feature that wins back most of what is lost."""
    found, table = validation.found, validation.design.table
    units, search = found.units, found.set_search
    chosen, free = units.among(found.order), units.free_among(found.order)
    similar = stand_ins(table, validation.chosen.to_numpy(), chosen, SOMEWHAT_SIMILAR, MOST_CONSIDERED)
    similar = similar.assign(unit=units.of[table.names.get_indexer(similar["stand_in"])])
    similar = similar[similar["unit"].isin(np.setdiff1d(units.free, chosen))].drop_duplicates(["feature", "unit"])
    names = _unit_names(validation)
    for unit in chosen:
        rivals = similar[similar["feature"] == table.names[unit]]
        won_back = {} if search is None or unit not in free else search.replacements(free, unit).to_dict()
        rivals = rivals.assign(won_back=[won_back.get(other, -np.inf) for other in rivals["unit"]])
        left = units.budget - units.costs[free].sum() + units.costs[unit]
        fits = (rivals["similarity"] >= LEAST_SIMILARITY) | (rivals["won_back"] >= LEAST_WON_BACK)
        rivals = rivals[fits & (units.costs[rivals["unit"].to_numpy(dtype=np.intp)] <= left)]
        rivals = rivals.sort_values("won_back", ascending=False, kind="stable").head(MOST_STAND_INS)
        rest = found.features[units.of[found.features] != unit]
        for place, rival in enumerate(rivals.itertuples()):
            positions = np.append(rest, np.flatnonzero(units.of == rival.unit))
            likeness = {"substitute": names[rival.unit], "similarity": rival.similarity, "swapped": rival.swapped}
            yield {"feature": names[unit], "place": place, "positions": positions, **likeness}
        if rivals.empty:
            yield {"feature": names[unit], "place": 0, "positions": rest}


def _other_panels(validation: Validation) -> list[np.ndarray]:
    """The best sets without either half of the kept features, and without any of them."""
    found = validation.found
    search, chosen = found.set_search, found.units.free_among(found.order)
    if search is None or not 2 <= len(chosen) <= LARGEST_GROWN:
        return []
    sets = [search.without(banned, len(chosen)) for banned in (chosen[1::2], chosen[::2], chosen)]
    distinct = {frozenset(units): units for units in sets if len(np.setdiff1d(units, chosen)) >= 2}
    return [found.units.features_of(units) for units in distinct.values()]


def _scored(validation: Validation, positions: np.ndarray) -> dict[str, Any]:
    """Both sets were chosen on all rows, so only their difference is taken from the folds, and not its level."""
    change, error = validation.found.lead_of(positions)
    own = float(validation.panels.loc[validation.panels["recommended"], "score"].iloc[0])
    score = within_range(own + change, own + change, validation.evaluation.metric)[1]
    small = LOSS_THAT_IS_SMALL * max(validation.scores.loc[SELECTION, "vs_guessing"], 0)
    return {"score": score, "change": change, "standard_error": error, "as_good": change >= -small}


def _unit_names(validation: Validation) -> list[Any]:
    """By position. A group's unit has the group's name."""
    design, units = validation.found.design, validation.found.units
    names = design.table.names.tolist()
    for name, members in design.feature_groups.items():
        for member in set(members) - set(design.adjust):
            names[units.of[member]] = name
    return names
