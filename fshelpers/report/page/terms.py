"""The page's technical terms in plain words. Only those that a page uses are listed on it."""

import re

# By the term, or the start of its other forms.
TERMS = {
    "95% interval": "The range in which the true value most likely lies, given how few rows there are.",
    "at risk": "Still followed at that time, and so far without the event.",
    "AUC": "How well the rows are ranked, as the area under the ROC curve: 0.5 is chance, and 1 is perfect.",
    "calibration": "Whether predictions are right on average, for the low ones as well as the high ones.",
    "censored": "Followed for some time without the event, and then no longer followed.",
    "covariate": "Something that is known anyway, such as age. The features must add to it.",
    "false discovery rate": "The share of false ones to expect among the findings.",
    "feature": "A column that may help to predict.",
    "fold": "One split of the rows, into some to learn from and others to test on.",
    "hazard ratio": "How many times as often the event happens, at any moment. 1 means no difference.",
    "held-out": "Kept out of the choice and of the fit, so that it makes a fair test.",
    "horizon": "The time by which the risk is given.",
    "imputed": "Filled in for a missing value. The methods paragraph says how.",
    "Kaplan-Meier": "The share that is still free of the event at each time, allowing for censored rows.",
    "lift": "How many times as common the positives are among the flagged rows as among all.",
    "log-loss": "A measure of error that charges most for being sure and wrong.",
    "log-odds": "A probability on a scale without ends: 0 is 50%, 1 is 73% and −1 is 27%.",
    "median": "The middle value. Unless five rows share it, the mean of the middle five or six values stands for it, "
    "so that no single row is shown. A risk group's median time is rounded instead.",
    "nested": "Scored with the search repeated in each fold, so that its luck is not counted as skill.",
    "not reached": "Fewer than half of the group had the event while enough of them were followed.",
    "odds ratio": "How many times as high the odds are, which are p / (1 − p). 1 means no difference.",
    "overfitting": "Learning the accidents of these rows. At 10%, the model's slopes are that much too steep.",
    "panel": "A set of features.",
    "partial-likelihood loss": "A measure of how badly a model foresees who has the event next.",
    "precision": "The share of the flagged rows that are positives.",
    "resample": "A random part of the data, on which the choice is made again.",
    "ridge": "With a penalty that draws the effects toward zero, against overfitting.",
    "ROC": "The share of the positives that are found, against the share of the others that are wrongly flagged.",
    "Schoenfeld residuals": "How each row that had the event differed from those at risk then.",
    "target": "The column that is predicted; the outcome.",
}


def terms_in(html: str) -> dict[str, str]:
    """Those that the text uses."""
    text = re.sub(r"\s+", " ", re.sub(r"<[^>]+>", " ", html))
    return {term: meaning for term, meaning in TERMS.items() if re.search(rf"\b{re.escape(term)}", text, re.I)}
