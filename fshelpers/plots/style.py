"""One look for every figure: the same colour for the same method, and users' text drawn as text."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

# Okabe and Ito's palette, which colour-blind readers can tell apart, and three of Paul Tol's.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INDIGO, WINE, OLIVE, GREY, INK = "#332288", "#882255", "#999933", "#999999", "#222222"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INDIGO, WINE, OLIVE, GREY]

COLOURS = {
    **{"MLP": BLUE, "RBF": ORANGE, "SVM": GREEN},
    **{"Parzen": INDIGO, "binned": RED, "nearest-neighbour": SKY},
    **{"mRMR": RED, "difference": RED, "quotient": WINE, "max-relevance": OLIVE},
    **{"BFSW": PURPLE, "joint MI": INDIGO, "ProbeSelector": ORANGE, "AutoSelector": BLUE},
    **{"stepwise LDA": GREEN, "Gram-Schmidt": SKY, "HVS": WINE, "sensitivity": OLIVE, "genetic": GREY},
    **{"mRMR, 10 quantile bins": RED, "mRMR, 4 quantile bins": ORANGE, "mRMR, mean ± σ": WINE},
    **{"kept": BLUE, "dropped": GREY, "features": BLUE, "probes": ORANGE},
    **{"all columns": INK, "truth": INK, "paper": INK, "guessing": GREY},
}
# matplotlib's own font lacks Chinese, Japanese and Korean, and it borrows only from fonts that it is told of.
SPARE_FONTS = ["Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"]


def use_style() -> None:
    """Give every later figure of this process the look of the lessons."""
    import seaborn as sns  # a report draws without it, and need not wait for it

    rc = {"figure.dpi": 90, "figure.constrained_layout.use": True, "grid.color": "#E8E8E8", "axes.titlesize": 12}
    rc["figure.constrained_layout.wspace"] = 0.06  # so that the last and first ticks of two panels stand apart
    rc["font.family"] = ["DejaVu Sans", *(name for name in SPARE_FONTS if name in get_font_names())]
    sns.set_theme(style="whitegrid", palette=PALETTE, font_scale=0.9, rc=rc)


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name: its own if it is a known method, or else one that is still free."""
    distinct = list(dict.fromkeys(names))
    known = {name: COLOURS[name] for name in distinct if name in COLOURS}
    free = [colour for colour in PALETTE if colour not in known.values()] or PALETTE
    others = [name for name in distinct if name not in known]
    return known | {name: free[number % len(free)] for number, name in enumerate(others)}


def canvas(width: float = 7.5, height: float = 4.0, **grid: Any) -> tuple[Figure, Any]:
    """A figure and its axes. pyplot forgets it, so a notebook shows it once: as the value of the cell."""
    figure, axes = plt.subplots(figsize=(width, height), layout="constrained", **grid)
    plt.close(figure)
    return figure, axes


def plain(text: object, limit: int = 32) -> str:
    """A user's name or label, shortened, and safe from being read as a formula or hidden from a legend."""
    words = "".join(letter for letter in " ".join(str(text).split()) if letter.isprintable())
    words = words if len(words) <= limit else f"{words[: limit // 2]}…{words[-(limit // 2 - 1) :]}"
    return (" " if words.startswith("_") else "") + words.replace("$", r"\$")
