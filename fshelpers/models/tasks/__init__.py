"""What a model does differently for classes, for numbers and for times to an event."""

from fshelpers.core.target import Target
from fshelpers.models.tasks.base import Task
from fshelpers.models.tasks.classification import Classification
from fshelpers.models.tasks.regression import Regression
from fshelpers.models.tasks.time_to_event import TimeToEvent

__all__ = ["TASKS", "Task", "task_of"]

TASKS: dict[str, Task] = {task.name: task for task in (Classification(), Regression(), TimeToEvent())}


def task_of(target: Target) -> Task:
    """The task of predicting this kind of target."""
    return TASKS[target.task]
