"""A real Dask cluster of separate processes, started here on the loopback interface."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import nbformat
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.course import catalogue
from fshelpers.running.batch import cluster as remote
from fshelpers.running.cli import main

distributed = pytest.importorskip("distributed", reason="the extra 'dask' is not installed")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The workers' own folder holds none of the tables, so a job has only what was sent with it."""
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "memory_limit": 0}
    folder = str(tmp_path_factory.mktemp("workers"))
    with (
        distributed.LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.run(os.chdir, folder)
        yield client


def test_evaluate_gives_the_same_result_on_the_cluster(client):
    data = fs.load_dataset("thyroid")

    def scoring(model, X, y):
        return os.getpid()

    def evaluate(**options):
        return fs.evaluate(data.X, data.y, fs.MRMRSelector(2), cv=3, n_repeats=1, **options)

    with joblib.parallel_config(backend="dask", client=client):
        there, where = evaluate(n_jobs=-1), evaluate(n_jobs=-1, scoring=scoring)
    here = evaluate()
    assert set(where.scores["score"]) <= set(client.run(os.getpid).values())
    pd.testing.assert_frame_equal(there.scores.drop(columns="seconds"), here.scores.drop(columns="seconds"))
    pd.testing.assert_frame_equal(there.predictions, here.predictions)


def test_a_report_from_the_cluster_equals_the_local_one(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = fs.load_dataset("thyroid")
    data.X.assign(outcome=data.y)[::2].to_csv("my table.csv", index=False, sep=";", decimal=",")
    Path("jobs.yml").write_text("jobs: [{report: my table.csv, target: Outcome, quick: true}]")
    assert main(["batch", "jobs.yml", "--out", "there", "--scheduler", client.scheduler.address]) == 0
    assert main(["batch", "jobs.yml", "--out", "here"]) == 0
    (job,) = pd.read_csv("here/results.csv")["job"]
    for name in ("results.csv", "index.html", f"{job}/summary.json", f"{job}/features.csv", f"{job}/figures/roc.svg"):
        assert Path("there", name).read_bytes() == Path("here", name).read_bytes()


def test_the_job_of_a_killed_worker_is_done_by_another(client, small_course, make_notebook):
    def printed(out):
        paths = sorted(Path(out).glob("*/*.ipynb"))
        return [nbformat.read(path, 4).cells[-1].outputs[0].text for path in paths]

    stuck = Path("stuck").resolve()
    first_try_waits = f"""import os, time
if seed == 1 and not os.path.exists({str(stuck)!r}):
    os.mkdir({str(stuck)!r})
    os.mkdir(os.path.join({str(stuck)!r}, str(os.getpid())))
    time.sleep(600)"""
    lesson = make_notebook(first_try_waits, "print(seed, open(dataset).read().split())")
    nbformat.write(lesson, small_course / "03_slow.ipynb")
    Path("t.csv").write_text("x,y\n1,a\n2,b\n")
    Path("jobs.yml").write_text("jobs: [{lesson: 3, data: t.csv, seed: [0, 1]}]")

    class SmallCourse(distributed.WorkerPlugin):  # a plugin also reaches the worker that replaces the killed one
        def setup(self, worker):
            catalogue.shipped = lambda name: small_course

    client.register_plugin(SmallCourse(), name="small course")
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(main, ["batch", "jobs.yml", "--out", "there", "--scheduler", client.scheduler.address])
        while not list(stuck.glob("*")) and not batch.done():
            time.sleep(0.05)
        kernel = psutil.Process(int(next(stuck.iterdir()).name))
        worker = kernel.parent()
        assert worker.pid in client.run(os.getpid).values()
        worker.kill()
        kernel.kill()
        assert batch.result() == 0
    assert main(["batch", "jobs.yml", "--out", "here"]) == 0
    assert printed("there") == printed("here") == [f"{seed} ['x,y', '1,a', '2,b']\n" for seed in (0, 1)]
    assert Path("there/results.csv").read_bytes() == Path("here/results.csv").read_bytes()


def test_a_scheduler_that_does_not_answer(small_course, monkeypatch, capsys):
    monkeypatch.setattr(remote, "SECONDS_TO_CONNECT", 0.5)
    Path("jobs.yml").write_text("jobs: [lesson: 1]")
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        assert main(["batch", "jobs.yml", "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}"]) == 2
    assert "No Dask scheduler answers" in capsys.readouterr().err
