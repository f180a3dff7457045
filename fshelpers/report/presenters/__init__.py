"""What a study says and shows differently for classes, for numbers and for times to an event."""

from fshelpers.report.presenters.base import Presenter
from fshelpers.report.presenters.classes import ClassPresenter
from fshelpers.report.presenters.numbers import NumberPresenter
from fshelpers.report.presenters.survival import SurvivalPresenter

__all__ = ["PRESENTERS", "Presenter"]

PRESENTERS: dict[str, Presenter] = {
    "classify": ClassPresenter(),
    "regress": NumberPresenter(),
    "survival": SurvivalPresenter(),
}
