"""An executed notebook as one self-contained HTML page, without its code."""

import copy
from html import escape

from nbconvert import HTMLExporter
from nbformat import NotebookNode

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 54rem; margin: 1.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0 0 .3rem; } h1, p, li, td:nth-child(2), td:last-child { overflow-wrap: anywhere; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .5rem; padding-top: .8rem; border-top: 1px solid #ddd; break-after: avoid; }
p, ul { margin: .55rem 0; } img { max-width: 100%; height: auto; }
blockquote { margin: .8rem 0; padding: .2rem 1rem; background: #fdf4e3; border-left: 4px solid #e69f00; }
table { border-collapse: collapse; border: 0; margin: .8rem 0; font-size: .88rem; }
th, td { text-align: left; vertical-align: top; padding: .2rem .7rem; border: 0; border-bottom: 1px solid #e4e4e4; }
td:not(:nth-child(2)):not(:last-child) { white-space: nowrap; }
pre { background: #f5f6f7; padding: .8rem; white-space: pre-wrap; font-size: .82rem; }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_page(notebook: NotebookNode, target: str) -> str:
    """The page. It runs no script and fetches nothing."""
    shown, heading = copy.deepcopy(notebook), ""
    for cell in shown.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            heading = cell.source.splitlines()[0].lstrip("# ")
        cell.metadata["alt"] = f"Figure: {heading}"
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    hidden = dict.fromkeys(["exclude_input", "exclude_input_prompt", "exclude_output_prompt"], True)
    body, _ = HTMLExporter(template_name="basic", exclude_anchor_links=True, **hidden).from_notebook_node(shown)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f"<title>Which columns predict {escape(target)}?</title>\n<style>{STYLE}</style></head>\n"
        f"<body><main>{body}</main></body></html>\n"
    )
