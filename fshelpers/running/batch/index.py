"""A batch's results as one table and one page."""

import json
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.messages import plural
from fshelpers.models.wording import metric_label
from fshelpers.report.numbers import with_interval
from fshelpers.report.outputs import latest, refuse_to_replace, write_output
from fshelpers.report.ownership import csv_header, head_of
from fshelpers.report.tables import csv_bytes
from fshelpers.report.verdict import Score
from fshelpers.running.batch.job import Job
from fshelpers.running.batch.job_folder import JobFolder
from fshelpers.running.withholding import without_folders

COLUMNS = ["job", "table", "target", "seed", "options", "status", "verdict", "metric", "score", "low", "high"]
COLUMNS += ["kept", "selected", "warnings", "error"]
STATES = {"done": "Done.", "failed": "This job failed.", "waiting": "This job is waiting to be run."}
MOST_NAMES = 12
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Batch results</title>
<style>
body {{font: 15px/1.4 system-ui, sans-serif; max-width: 70rem; margin: 1.5rem auto; padding: 0 1rem; color: #222}}
table {{border-collapse: collapse; width: 100%; table-layout: fixed; overflow-wrap: break-word}}
th {{text-align: left; border-bottom: 2px solid #222}} th:first-child {{width: 32%}}
th, td {{padding: .4rem .6rem; vertical-align: top}} td {{border-bottom: 1px solid #ddd}}
small {{display: block; color: #555}} .failed {{background: #fdeee6}} .waiting {{color: #666}} a {{color: #0072b2}}
</style>
<h1>Batch results</h1>
<p>{tally}. The same as a table: <a href="results.csv">results.csv</a>.</p>
<table><tr><th>Job<th>Result
{rows}
</table></html>
"""


def check_index(out: Path) -> None:
    """Raise if results.csv or index.html is there and is not a batch's."""
    refuse_to_replace([out / "results.csv", out / "index.html"], _is_ours)


def latest_index(out: Path) -> Path:
    """index.html, or the substitute that stands in for it."""
    return latest(out / "index.html", _is_ours)


def write_index(out: Path, jobs: list[Job], states: dict[str, str], errors: dict[str, str]) -> None:
    """Write results.csv and index.html, with one row for each job in the batch file's order."""
    rows = [_row(out, job, states[job.name], errors.get(job.name)) for job in jobs]
    write_output(out / "results.csv", csv_bytes(pd.DataFrame(rows, columns=COLUMNS, dtype=object)), _is_ours)
    tally = ", ".join(f"{count} {state}" for state, count in pd.Series(states).value_counts().items())
    lines = "\n".join(_line(job, row) for job, row in zip(jobs, rows, strict=True))
    write_output(out / "index.html", PAGE.format(tally=tally, rows=lines), _is_ours)


def _is_ours(path: Path) -> bool:
    if path.suffix == ".csv":
        return csv_header(path) == COLUMNS
    return b'The same as a table: <a href="results.csv">results.csv</a>' in head_of(path)


def _row(out: Path, job: Job, state: str, error: str | None) -> dict[str, Any]:
    shown = job.moved({path: without_folders(path) for path in job.paths})
    options = [f"{name}: {', '.join(v) if isinstance(v, list) else v}" for name, v in shown.options.items()]
    row = {"job": job.name, "table": shown.table, "target": job.target, "seed": job.seed, "status": state}
    row["error"] = error
    row["options"] = "; ".join(["quick", *options] if job.quick else options)
    if state != "done" or job.lesson is not None:
        return row
    summary = json.loads(JobFolder(out / job.name, None).latest("summary.json").read_text(encoding="utf-8"))
    return row | {
        **{key: summary[key] for key in ("target", "verdict", "metric", "score")},
        **dict(zip(("low", "high"), summary["interval"], strict=True)),
        "summary": summary,
        "kept": len(summary["selected"]),
        "selected": "; ".join(summary["selected"]),
        "warnings": "; ".join(dict.fromkeys(warning["kind"] for warning in summary["warnings"])),
    }


def _line(job: Job, row: dict[str, Any]) -> str:
    title = escape(": ".join(filter(None, [job.lesson, row["table"], row["target"]])))
    if row["status"] == "done":
        title = f'<a href="{job.name}/{job.lesson or "report"}.html">{title}</a>'
    settings = "; ".join(filter(None, [f"seed {row['seed']}", row["options"]]))
    result, *details = _in_words(row["summary"]) if "summary" in row else [STATES[row["status"]], row["error"]]
    small = "".join(f"<small>{escape(detail)}</small>" for detail in details if detail)
    return f'<tr class="{row["status"]}"><td>{title}<small>{escape(settings)}</small><td>{escape(result)}{small}'


def _in_words(summary: dict[str, Any]) -> list[str]:
    """The page's own headline, and then the names, the score and the number of warnings."""
    earlier = f"Keep {len(summary['selected'])}." if summary["verdict"] != "no_signal" else "No signal."
    lines = summary.get("in_brief", [earlier])[:1]  # the first release's summaries have no headline
    if summary["verdict"] != "no_signal":
        names = summary["selected"]
        score = Score(*np.array([summary["score"], *summary["interval"]], dtype=float))
        lines.append(", ".join(names[:MOST_NAMES]) + (", …" if len(names) > MOST_NAMES else ""))
        lines.append(f"Nested {metric_label(summary['metric'])}: {with_interval(score, summary['metric'])}")
    if warnings := sum(not warning.get("minor") for warning in summary["warnings"]):
        lines.append(f"See {plural(warnings, 'warning')} on its page.")
    return lines
