"""The command line's grammar and exit codes. `commands` does the work."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fshelpers import __version__
from fshelpers.running.options import READING, REREADING, STUDY, Option


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. The exit code is 0, 1 if some work failed, or 2 if the request could not be carried out."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a column's name may be in a script that the console lacks
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    request = build_parser().parse_args(arguments)
    # Where this optional package is installed, nbformat's jsonschema spends over a second on a grammar of web
    # addresses, which no notebook is checked against.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        from fshelpers.running import commands  # only now, so that --help answers at once

        return getattr(commands, request.command)(request)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except Exception as error:
        return _explain(f"fshelpers {request.command}", error)


def _explain(command: str, error: Exception) -> int:
    """Print one message for bad input, or for a file that the system refuses; for a bug, the traceback too."""
    from fshelpers.running.errors import is_bad_input, traceback_of
    from fshelpers.running.execute import NotebookError

    if is_bad_input(error) or (isinstance(error, OSError) and error.errno is not None):
        print(f"{command}: {error}", file=sys.stderr)
        return 2
    if isinstance(error, NotebookError):
        print(f"{error.traceback}\n{command}: {error}".lstrip(), file=sys.stderr)
    else:
        print(f"{traceback_of(error)}\n{command}: this error was not foreseen. Please report it.", file=sys.stderr)
    return 1


def build_parser() -> argparse.ArgumentParser:
    """The commands and their flags."""
    parser = argparse.ArgumentParser(prog="fshelpers", description="Which columns of a table matter, and how surely.")
    parser.add_argument("--version", action="version", version=f"fshelpers {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")

    run = command("run", "execute the lessons")
    run.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="such as 06, mrmr or a notebook's path (default: all)"
    )
    run.add_argument("--data", metavar="NAME|FILE", help="a bundled table or your own (default: each lesson's own)")
    _add_common(run, "out")
    run.add_argument("--jobs", type=int, metavar="N", help="lessons at once (default: 2)")
    run.add_argument("--cell-seconds", type=int, default=1800, metavar="N", help="a cell's time limit (default: 1800)")

    report = command("report", "say which features of a table to keep, and what score to expect")
    report.add_argument("source", metavar="NAME|FILE", help="a bundled table, your own file, or a Parquet folder")
    _add_common(report, "out/report")
    for title, options in [("the study", STUDY), ("reading the table", READING)]:
        group = report.add_argument_group(title)
        for name, option in options.items():
            group.add_argument(f"--{name.replace('_', '-')}", **_settings(option))

    predict = command("predict", "predict for each row of a new file, with a report's model")
    predict.add_argument("folder", type=Path, metavar="REPORT_DIR", help="the folder that a report wrote")
    predict.add_argument("source", metavar="FILE", help="needs the kept features, and no target")
    predict.add_argument(
        "--out", type=Path, default=Path("predictions.csv"), metavar="FILE", help="(default: predictions.csv)"
    )
    predict.add_argument("--as-is", action="store_true", help="predict although a feature seems to be in another unit")
    predict.add_argument("--reasons", action="store_true", help="add each row's three largest contributions")
    group = predict.add_argument_group("if the file is not laid out as the training file was")
    for name, option in REREADING.items():
        group.add_argument(f"--{name.replace('_', '-')}", **_settings(option))

    export = command("export", "write a report's model as SQL, as a workbook or as a calculator page")
    export.add_argument("folder", type=Path, metavar="REPORT_DIR", help="of a linear, additive or score model")
    export.add_argument("file", type=Path, metavar="FILE", help="ends in .sql, .xlsx or .html")
    export.add_argument("--table", metavar="NAME", help="the table that the SQL selects from (default: data)")
    export.add_argument("--dialect", metavar="NAME", help="of the SQL, such as postgres, sqlite, snowflake or tsql")

    batch = command("batch", "run reports or lessons over a grid of tables, targets and seeds")
    batch.add_argument("file", type=Path, metavar="JOBS.yml")
    _add_out(batch, "out/batch")
    place = batch.add_mutually_exclusive_group()
    place.add_argument("--jobs", type=int, metavar="N", help="jobs at once on this machine (default: 2)")
    place.add_argument("--scheduler", metavar="ADDRESS", help="send the jobs to this Dask cluster")

    init = command("init", "copy the lessons and the manual into a folder, without replacing any file")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--student", action="store_true", help="leave out the solutions")

    slides = command("slides", "write each lesson's slides as a page, without replacing any file")
    slides.add_argument("folder", type=Path, metavar="DIR")
    slides.add_argument("lessons", nargs="*", metavar="LESSON", help="as for run (default: all)")

    grade = command("grade", "run students' notebooks in a sandbox, and write a table of marks")
    grade.add_argument("folder", type=Path, metavar="FOLDER", help="searched for notebooks, with its subfolders")
    grade.add_argument("--out", type=Path, default=Path("marks.csv"), metavar="FILE", help="(default: marks.csv)")
    grade.add_argument("--seconds", type=int, default=300, metavar="N", help="a notebook's time limit (default: 300)")
    grade.add_argument("--jobs", type=int, metavar="N", help="notebooks at once (default: 2)")
    grade.add_argument("--variant", metavar="SEED", help="also mark the exercises and exam that this seed made")
    grade.add_argument("--trust", action="store_true", help="use no sandbox: a notebook can then do whatever you can")

    variant = command("variant", "write exercises and an exam of your own, with their keys")
    variant.add_argument("folder", type=Path, metavar="DIR")
    variant.add_argument("--seed", required=True, metavar="SEED", help="a long number or a phrase, to be kept secret")
    return parser


def _add_common(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("--target", metavar="COL", help="a name, or a position from 0 (default: -1, the last column)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of every random draw (default: 0)")
    parser.add_argument("--quick", action="store_true", help="fewer folds and seeds: sooner, and less sure")
    _add_out(parser, out)


def _add_out(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("--out", type=Path, default=Path(out), metavar="DIR", help=f"for the results (default: {out})")


def _settings(option: Option) -> dict[str, Any]:
    if option.kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": option.help}
    if option.kind is list:
        return {"action": "append", "metavar": option.value, "help": f"{option.help}; may be repeated"}
    return {"type": option.kind, "choices": option.choices, "metavar": option.value, "help": option.help}
