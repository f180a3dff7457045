"""Reports and lessons over a grid: the plan (`plan`), one job (`job`), where jobs run (`cluster`), and the results."""

from fshelpers.running.batch.progress import Batch

__all__ = ["Batch"]
