"""The program that runs one student's cells. Nothing that it says is trusted, since their code shares its process.

It reads the cells and the cases from standard input. On standard output it writes a line of JSON for each answer
that was tried, for each cell that failed, and for the end.
"""

import json
import os
import pickle
import sys
from typing import Any, TextIO

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from fshelpers.course.collecting import collect_with
from fshelpers.course.trials import observe

LARGEST_FILE = 256 * 2**20
LONGEST_ERROR = 300


def main() -> None:
    """Run every cell, whether or not the one before it failed."""
    sources, cases = pickle.load(sys.stdin.buffer)
    record = _take_standard_output()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))

    def write(**entry: Any) -> None:
        print(json.dumps(entry), file=record, flush=True)

    def try_answer(item: str, answer: Any) -> None:
        if item in cases:
            trial, arguments = cases[item]
            try:
                write(item=item, observed=[observe(trial, answer, case) for case in arguments])
            except Exception:  # as in a self-check, it is a wrong answer, and the rest of the cell still runs
                write(item=item, observed=None)

    collect_with(try_answer)
    shell: Any = InteractiveShell.instance(config=Config(HistoryManager=Config(enabled=False)))
    shell.display_formatter.format = lambda *arguments, **options: ({}, {})  # nobody looks, so nothing is rendered
    shell.enable_gui = lambda gui=None: None  # for %matplotlib
    for source in sources:
        outcome = shell.run_cell(source)
        if error := outcome.error_before_exec or outcome.error_in_exec:
            opening = source.strip().splitlines()[0][:60]
            write(error=f"The cell `{opening}` raised {type(error).__name__}: {error}"[:LONGEST_ERROR])
    write(ended=True)
    os._exit(0)  # a thread that the notebook left running would keep Python alive


def _take_standard_output() -> TextIO:
    """Keep it for the record, and send whatever the notebook prints nowhere."""
    record = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return record


if __name__ == "__main__":
    main()
