"""A LightGBM model without what it records of small sets of rows."""

import re

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS

# Prediction needs none of these, and a small leaf's own value would follow from them.
_STATISTICS = re.compile(r"^(?:tree_sizes|split_gain|leaf_weight|leaf_count|internal_[a-z]+)=.*\n", re.MULTILINE)
_TREE = re.compile(r"^Tree=\d+\n(?:.+\n)+", re.MULTILINE)


def without_small_leaves(model: str) -> str:
    """The model's text, in which a leaf of under five rows answers as the nearest node above it that has five.

    LightGBM estimates the size of a leaf from its weight, so `min_data_in_leaf` alone does not rule them out.
    """
    return _STATISTICS.sub("", _TREE.sub(lambda tree: _merge_small_leaves(tree[0]), model))


def _merge_small_leaves(tree: str) -> str:
    lines = dict(line.split("=", 1) for line in tree.splitlines())
    small = np.flatnonzero(np.array(lines["leaf_count"].split(), dtype=int) < LEAST_ROWS)
    if not small.size or lines["num_leaves"] == "1":
        return tree
    # A child is the number of a node, or the complement of the number of a leaf.
    sides = (lines[side].split() for side in ("left_child", "right_child"))
    parents = {int(child): node for children in sides for node, child in enumerate(children)}
    values, node_values, node_rows = (
        lines[name].split() for name in ("leaf_value", "internal_value", "internal_count")
    )
    for leaf in small.tolist():
        node = parents[~leaf]
        while node and int(node_rows[node]) < LEAST_ROWS:
            node = parents[node]
        values[leaf] = node_values[node]
    lines["leaf_value"] = " ".join(values)
    return "".join(f"{name}={content}\n" for name, content in lines.items())
