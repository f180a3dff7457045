"""A named model as one NumPy archive: a tree of plain values in JSON, and the arrays that it points to.

The names of the fields in `PARTS` and `ENCODER` are the format. Renaming one needs a new version and a migration.
Format 1 lacks the positive class, the `Expectations`, the encoder's bounds and pairs, and the kernel machine's slopes,
and the held-out errors and the baseline hazard.
Format 2 holds no single row.
"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from fshelpers.core.encoder import Coding, TableEncoder
from fshelpers.core.inputs import remember_columns
from fshelpers.core.table import Schema, Table
from fshelpers.models.additive import Additive, Curve
from fshelpers.models.blend import Blend, Recipe
from fshelpers.models.calibration import Calibration
from fshelpers.models.committee import Committee
from fshelpers.models.errors import ErrorModel
from fshelpers.models.expectations import Expectations
from fshelpers.models.hazards import Hazards
from fshelpers.models.kernel import KernelMachine
from fshelpers.models.linear import Linear
from fshelpers.models.neural import GaussianNetwork, TanhNetwork
from fshelpers.models.points import Bands, Points
from fshelpers.models.predictor import Predictor, unstated_positive
from fshelpers.models.scale import Scale
from fshelpers.models.trees import Trees, TreesUnavailableError, load_lightgbm

FORMAT = 2
PARTS: dict[str, Any] = {
    part.__name__: part
    for part in (
        Schema,
        Expectations,
        Recipe,
        Calibration,
        Committee,
        Scale,
        Linear,
        Additive,
        Curve,
        Points,
        Bands,
        Coding,
        ErrorModel,
        Hazards,
        KernelMachine,
        Trees,
        TanhNetwork,
        GaussianNetwork,
    )
}
ENCODER = ("_levels", "_medians", "_indicated", "owners_", "_centre", "_factor", "_bounds", "_pairs")


def save_predictor(predictor: Predictor, path: Path) -> None:
    """Write the archive."""
    blend = predictor.model_
    if not isinstance(blend, Blend):
        raise ValueError(f"Only a named model can be saved without code, not {type(blend).__name__}. Use joblib.dump.")
    content = {
        "schema": predictor._schema,
        "encoder": predictor.encoder_ and {name: getattr(predictor.encoder_, name) for name in ENCODER},
        "expectations": predictor._expectations,
        "recipe": blend.recipe,
        "committee": blend.committee_,
        "classes": [predictor.classes_, blend.classes_, blend.rates_] if predictor.task == "classify" else None,
        "positive": predictor._positive if predictor.task == "classify" else None,
        "errors": predictor._errors,
        "hazards": [blend.hazards_, blend.competing_] if predictor.has_risks else None,
    }
    arrays: dict[str, Any] = {}
    tree = json.dumps({"format": FORMAT, "content": _flatten(content, arrays)})
    with path.open("wb") as file:
        np.savez_compressed(file, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)


def load_predictor(path: Path) -> Predictor:
    """Read the archive."""
    try:
        with np.load(path, allow_pickle=False) as arrays:
            tree = json.loads(arrays["tree"].tobytes())
            content = _rebuild(tree["content"], arrays) if tree["format"] <= FORMAT else None
    except TreesUnavailableError as error:
        raise TreesUnavailableError(f"{path.name} holds boosted trees. {error}") from None
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path.name} is damaged, or is no saved model ({error}). Save the model again.") from error
    if content is None:
        raise ValueError(f"{path.name} has format {tree['format']}, from a later release. Upgrade fshelpers.")
    blend = Blend(content["recipe"])
    blend.committee_ = content["committee"]
    predictor = Predictor(Blend(blend.recipe), blend.recipe.task)
    predictor.model_, predictor._as_given = blend, False
    predictor._schema = content["schema"]
    predictor.encoder_ = content["encoder"] and _encoder(content["encoder"], content["schema"])
    predictor._expectations, predictor._training_labels = content.get("expectations"), {}
    predictor._errors = content.get("errors")
    if content.get("hazards"):
        blend.hazards_, blend.competing_ = content["hazards"]
    if content["classes"]:
        predictor.classes_, blend.classes_, blend.rates_ = content["classes"]
        predictor._labels = blend.classes_
        predictor._positive = content.get("positive", unstated_positive(predictor.classes_, blend.rates_))
        predictor.positive = predictor.positive_
    return predictor


def _encoder(state: dict[str, Any], schema: Schema) -> TableEncoder:
    encoder = TableEncoder().set_output(transform="default")
    remember_columns(encoder, Table(np.empty((0, len(schema.names))), schema))
    for name in ENCODER:
        setattr(encoder, name, state.get(name, {}) if name in ("_bounds", "_pairs") else state[name])
    return encoder


def _flatten(value: Any, arrays: dict[str, Any]) -> Any:
    """Plain values stay as they are, and anything else becomes ``[kind, content]``."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays[name := f"array{len(arrays)}"] = value
        return ["array", name]
    if type(value) in PARTS.values():
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        return [type(value).__name__, {name: _flatten(getattr(value, name), arrays) for name in names}]
    if isinstance(value, dict):
        return ["dict", [[_flatten(part, arrays) for part in pair] for pair in value.items()]]
    for kind, container in {"list": list, "tuple": tuple, "objects": np.ndarray, "index": pd.Index}.items():
        if isinstance(value, container):
            return [kind, [_flatten(entry, arrays) for entry in value]]  # type: ignore[attr-defined]
    if hasattr(value, "model_to_string"):
        return ["booster", value.model_to_string()]
    raise ValueError(f"The name or label {value!r} cannot be saved. Turn that column into text with astype(str).")


def _rebuild(node: Any, arrays: Any) -> Any:
    if not isinstance(node, list):
        return node
    kind, content = node
    if kind == "array":
        return arrays[content]
    if kind == "booster":
        return load_lightgbm().Booster(model_str=content)
    if kind in PARTS:
        return PARTS[kind](**{name: _rebuild(part, arrays) for name, part in content.items()})
    if kind == "dict":
        return {_rebuild(key, arrays): _rebuild(part, arrays) for key, part in content}
    entries = [_rebuild(entry, arrays) for entry in content]
    if kind == "index":
        return pd.Index(entries, dtype=object, tupleize_cols=False)
    return np.array(entries, dtype=object) if kind == "objects" else tuple(entries) if kind == "tuple" else entries
