"""Metrics as a reader knows them: a loss is shown as itself, and not with its sign turned."""

from typing import Any

LABELS = {
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "roc_auc_ovr": "ROC AUC, one class against the rest",
    "roc_auc_ovo": "ROC AUC, over pairs of classes",
    "concordance": "Harrell's C",
    "f1": "F1 score",
    "f1_macro": "macro-averaged F1 score",
    "f1_weighted": "weighted F1 score",
    "matthews_corrcoef": "Matthews correlation",
    "neg_brier_score": "Brier score",
    "neg_log_loss": "log-loss",
}


def metric_label(metric: str) -> str:
    """The name of a scikit-learn scorer, in words."""
    return LABELS.get(metric, metric.removeprefix("neg_").replace("_", " "))


def the(label: str) -> str:
    """A metric's label with its article, which one that is named after a person does without."""
    return label if "'s " in label else f"the {label}"


def is_loss(metric: str) -> bool:
    """Whether the figure that is shown is better when it is lower."""
    return metric.startswith("neg_")


def as_shown(score: Any, metric: str) -> Any:
    """The score that goes with `metric_label`."""
    return -score if is_loss(metric) else score
