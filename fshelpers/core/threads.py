"""Threads for compiled kernels that release the GIL."""

import os

from joblib import cpu_count, effective_n_jobs


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as scikit-learn reads it, but no more than this process's share of the cores.

    joblib tells each of its worker processes its share through ``OMP_NUM_THREADS``.
    """
    share = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(effective_n_jobs(n_jobs), int(share) if share.isdigit() else cpu_count()))
