import os
import signal
import threading
import time

import joblib
import psutil
import pytest

from fshelpers.core.processes import end_workers, in_processes, with_spare_workers, workers_importing
from fshelpers.core.threads import thread_count
from fshelpers.report.scratch import is_alive
from fshelpers.running.errors import is_bad_input


@pytest.fixture(autouse=True)
def no_workers():
    end_workers()
    yield
    end_workers()


def processes(n_jobs):
    return set(in_processes(lambda _: os.getpid(), range(6), n_jobs, "test"))


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_results_come_in_order(count):
    assert in_processes(lambda item: item**2, range(count), 2, "test") == [item**2 for item in range(count)]


def test_two_cores_need_one_worker_which_is_kept_and_if_killed_replaced():
    threads = set(threading.enumerate())
    (worker,) = processes(2) - {os.getpid()}
    assert processes(2) == {os.getpid(), worker}
    psutil.Process(worker).kill()
    while any(thread.name == "ExecutorManagerThread" for thread in set(threading.enumerate()) - threads):
        time.sleep(0.01)
    assert len(processes(2) - {worker}) == 2
    assert processes(None) == processes(1) == {os.getpid()}


def test_the_user_s_back_end_is_used():
    with joblib.parallel_config("threading"), workers_importing([], 2):
        assert processes(2) == {os.getpid()}


def test_work_that_is_parallel_itself_starts_no_more_processes_or_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def work(_):
        return set(in_processes(lambda _: os.getpid(), range(2), 2, "inner")) == {os.getpid()}, thread_count(-1)

    for alone, threads in in_processes(work, range(2), 2, "test"):
        assert alone and threads <= max(1, joblib.cpu_count() // 2)


def test_short_work_starts_no_worker_but_takes_those_of_the_last_study():
    def spare():
        return len(set(with_spare_workers(lambda _: os.getpid(), range(4), "test")))

    assert spare() == 1
    for n_jobs in (2, 1):
        with workers_importing(["json"], n_jobs):
            assert spare() == n_jobs
        assert spare() == n_jobs


@pytest.mark.parametrize("how", ["here", "in the worker", "Ctrl-C"])
def test_an_error_leaves_no_worker(how):
    here = os.getpid()
    (worker,) = processes(2) - {here}

    def work(_):
        from fshelpers.core.messages import check_count

        if (os.getpid() == here) == (how == "in the worker"):
            return time.sleep(0.1 if os.getpid() == here else 600)
        return signal.default_int_handler(signal.SIGINT, None) if how == "Ctrl-C" else check_count("size", -1)

    with pytest.raises(KeyboardInterrupt if how == "Ctrl-C" else ValueError) as caught:
        in_processes(work, range(1000), 2, "test")
    assert is_bad_input(caught.value) == (how != "Ctrl-C")
    assert not is_alive(worker)
