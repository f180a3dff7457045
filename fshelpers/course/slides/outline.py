"""Which parts of a lesson become slides: its objectives, definitions, formulas, results, take-aways and quiz."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from fshelpers.course.student import student_edition

MOST_CHARACTERS = 620  # of Markdown on one slide
LONGEST_CAPTION = 190
MOST_RESULT_LINES = 12
WITHOUT_SLIDES = ("Exercises", "References")
_HEADING = re.compile(r"(#{1,4}) (.*)")
_SENTENCE_END = re.compile(r"(?<!\bal\.)(?<=[.?])(?:\*\*)?\s+(?=[A-Z*`$(])")
_SITTING = re.compile(r"\*\*\w+ sitting\.\*\*")


@dataclass
class Slide:
    """A slide shows `markdown`, below a cell's `output` if it has one. `notes` is the lesson's text on it."""

    title: str
    markdown: str = ""
    output: NotebookNode | None = None
    notes: str = ""


def outline(lesson: NotebookNode) -> list[Slide]:
    """The slides in the lesson's order. They hold no solution."""
    opening, *cells = student_edition(lesson).cells
    introduction, marker, first_section = opening.source.partition("\n## ")
    cells.insert(0, new_markdown_cell(marker + first_section))
    slides = [_title_slide(introduction)]
    section = title = slides[0].title
    for cell in cells:
        if cell.cell_type == "code":
            if section not in WITHOUT_SLIDES:
                slides += _results(title, cell)
            continue
        for heading, text in _parts(cell.source):
            if heading:
                title = heading[2]
                section = title if len(heading[1]) == 2 else section
            if section in (*WITHOUT_SLIDES, "Quiz"):
                continue
            if not heading and slides[-1].output and not slides[-1].notes:
                _add_caption(slides[-1], text)
            _add_points(slides, title, text, bool(heading))
    return slides


def _title_slide(opening: str) -> Slide:
    heading, _, rest = opening.partition("\n")
    shown, marker, notes = rest.partition("**Assumes.**")
    return Slide(heading.removeprefix("# "), shown, notes=marker + notes)


def _parts(source: str) -> Iterator[tuple[re.Match[str] | None, str]]:
    """The text under each heading of a cell. What comes before the first has no heading."""
    for part in _split_outside_code(source, r"\n(?=#{1,4} )"):
        heading = _HEADING.match(part)
        if part.strip():
            yield heading, part[heading.end() :] if heading else part


def _split_outside_code(text: str, pattern: str) -> list[str]:
    """Outside a fenced block, an even number of fences is still to come."""
    cuts = [found.start() for found in re.finditer(pattern, text) if text.count("```", found.end()) % 2 == 0]
    return [text[start:end].lstrip("\n") for start, end in pairwise([0, *cuts, len(text)])]


def _points(text: str, opens_section: bool) -> list[str]:
    """Formulas, tables and lists, whole. Of the prose, the sentences that open a section, define or lead to those."""
    blocks = [block.strip() for block in _split_outside_code(text, "\n\n")]
    blocks = [block for block in blocks if block and not _SITTING.match(block)]
    points = []
    for number, (block, following) in enumerate(zip(blocks, [*blocks[1:], ""], strict=False)):
        if block.startswith(("$$", "|", "```", ">")):
            points.append(block)
        elif re.match(r"- |1\. ", block):
            points += re.split(r"\n(?=- |\d\. )", block)
        else:
            sentences = _sentences(block)
            wanted = [own for own in sentences if "**" in own]
            wanted += sentences[:2] * (opens_section and number == 0)
            wanted += sentences[-2:] * following.startswith(("$$", "- ", "1. "))
            points += [" ".join(own for own in sentences if own in wanted)] * bool(wanted)
    return points


def _sentences(paragraph: str) -> list[str]:
    text = " ".join(paragraph.split())
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(ends)]


def _add_points(slides: list[Slide], title: str, text: str, opens_section: bool) -> None:
    """As many to a slide as fit. A formula stays with the sentence that leads to it."""
    for point in _points(text, opens_section):
        last = slides[-1]
        fits = len(last.markdown) + len(point) <= MOST_CHARACTERS or point.startswith("$$")
        if last.output or last.title != title or len(slides) == 1 or not fits:
            slides.append(Slide(title))
        slides[-1].markdown += f"{point}\n\n"
        if text not in slides[-1].notes:
            slides[-1].notes += f"{text}\n\n"


def _add_caption(slide: Slide, text: str) -> None:
    """The text after a result begins by saying what it shows."""
    slide.notes = text
    if not _SITTING.match(text):
        sentences = _sentences(text.split("\n\n")[0])
        openings = [" ".join(sentences[:count]) for count in (2, 1)]
        slide.markdown = next((words for words in openings if len(words) <= LONGEST_CAPTION), "")


def _results(title: str, cell: NotebookNode) -> Iterator[Slide]:
    """Each figure and each short table of a cell, or each question of the quiz."""
    for output in cell.outputs:
        data = output.get("data", {})
        if cell.source.startswith("quiz(") and "text/markdown" in data:
            yield from (Slide(title, asked) for asked in re.split(r"\n(?=\*\*Question )", data["text/markdown"]))
        elif "image/png" in data or 0 < data.get("text/html", "").count("<tr") <= MOST_RESULT_LINES:
            yield Slide(title, output=output)
