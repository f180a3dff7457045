"""A batch file, checked and spread into jobs."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from fshelpers.core.messages import check_choice, check_count, check_number, nearest_names
from fshelpers.course.catalogue import find_lessons
from fshelpers.datasets.bundled import bundled_names
from fshelpers.models.metrics import check_metric
from fshelpers.running.batch.job import Job, files_in
from fshelpers.running.options import READING, STUDY, Option

_GRID = ["target", "seed", "quick"]
_KEYS = {"report": ["report", *_GRID, *STUDY, *READING], "lesson": ["lesson", "data", *_GRID]}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, so that a column called ``no`` or ``010`` stays itself, and refuses a key twice."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError(f"A key is given twice in the entry at line {node.start_mark.line + 1}; use a list.")
        return mapping


def read_plan(file: Path) -> list[Job]:
    """The jobs, each once. Every faulty entry is named before anything runs."""
    try:
        plan = yaml.load(file.read_bytes(), _TextLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{file} is not valid YAML. {error}") from None
    if not (isinstance(plan, dict) and list(plan) == ["jobs"] and isinstance(plan["jobs"], list) and plan["jobs"]):
        raise ValueError(
            f"{file} must hold 'jobs:' and nothing else, above a list of entries such as '- report: wdbc'."
        )
    jobs: dict[str, Job] = {}
    faults = []
    for number, entry in enumerate(plan["jobs"], start=1):
        try:
            jobs |= {job.name: job for job in _spread(entry, file.parent)}
        except ValueError as error:
            faults.append(f"{file}, entry {number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return list(jobs.values())


def _spread(entry: Any, folder: Path) -> Iterator[Job]:
    kinds = [kind for kind in _KEYS if isinstance(entry, dict) and kind in entry]
    if len(kinds) != 1:
        raise ValueError("It needs either 'report:' with tables or 'lesson:' with lessons.")
    kind = kinds[0]
    if unknown := [key for key in entry if key not in _KEYS[kind]]:
        raise ValueError(f"A {kind} has no option {unknown[0]!r}. {nearest_names(unknown[0], _KEYS[kind])}")
    options = {key: _typed(key, entry[key], option) for key, option in (STUDY | READING).items() if key in entry}
    quick = _typed("quick", entry.get("quick", "false"), Option("", "", bool))
    seeds = [_typed("seed", seed, Option("", "", int)) for seed in _texts(entry, "seed") or ["0"]]
    tables = [_table(name, folder) for name in _texts(entry, "report" if kind == "report" else "data")]
    lessons = _lessons(_texts(entry, "lesson")) if kind == "lesson" else []
    if kind == "lesson" and "target" in entry and (not tables or set(tables) & set(bundled_names())):
        raise ValueError("A lesson's target goes with files of your own under data; a bundled table has its own.")
    if "metric" in options:
        check_metric(options["metric"])
    for name in files_in(options):
        if not (folder / Path(name).expanduser()).exists():
            raise ValueError(f"There is no file {name!r} in {folder.resolve()}.")
    axes: list[list[Any]] = [axis or [None] for axis in (lessons, tables, _texts(entry, "target"))]
    for lesson, table, target, seed in product(*axes, seeds):
        yield Job(lesson, table, target, seed, quick, options)


def _texts(entry: dict[str, Any], key: str) -> list[str]:
    """The key's one value or list of values; none if the key is absent."""
    if key not in entry:
        return []
    values = entry[key] if isinstance(entry[key], list) else [entry[key]]
    if not values or not all(isinstance(value, str) and value for value in values):
        raise ValueError(f"{key} needs a value or a list of values; got {entry[key]!r}.")
    return values


def _typed(key: str, value: Any, option: Option) -> Any:
    first, *others = _texts({key: value}, key)
    if option.kind is list:
        return [first, *others]
    if others:
        raise ValueError(f"{key} takes one value. Write an entry for each.")
    if option.kind is bool:
        check_choice(key, first.lower(), _TRUTH)
        return _TRUTH[first.lower()]
    if option.kind is int:
        check_count(key, int(first) if first.isdecimal() else first, 0)
    if option.kind is float:
        number: float | str = first
        with suppress(ValueError):
            number = float(first)
        check_number(key, number, closed=True)
    check_choice(key, first, option.choices or [first])
    return option.kind(first)


def _table(name: str, folder: Path) -> str:
    if name.lower() in bundled_names():
        return name.lower()
    if not (folder / Path(name).expanduser()).exists():
        raise ValueError(
            f"{name!r} is no bundled table ({', '.join(bundled_names())}) and no file in {folder.resolve()}."
        )
    return name


def _lessons(names: list[str]) -> list[str]:
    if paths := [name for name in names if name.endswith(".ipynb")]:
        raise ValueError(f"A batch takes the installed lessons, by number or name. Run {paths[0]} with fshelpers run.")
    return [path.stem for path in find_lessons([] if names == ["all"] else names)]
