"""The target: classes, numbers or times to an event. Each kind knows its own encoding."""

from fshelpers.core.target.kinds import Classes, Numbers, Survival, Target
from fshelpers.core.target.reading import as_target

__all__ = ["Classes", "Numbers", "Survival", "Target", "as_target"]
