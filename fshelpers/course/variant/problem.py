"""One problem of a variant. Its key is code, which the teacher reads and which also decides the mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import Any, Self

import numpy as np

from fshelpers.course.exercise import Case, Exercise, close_to, stated_answer

IMPORTS = "import numpy as np\nfrom scipy import stats"
TOLERANCE = 0.002  # answers are asked for to three decimals


@dataclass(frozen=True)
class Problem:
    """`key` sets the number ``answer``, or, if there are cases to `draw`, defines one function."""

    lesson: str
    text: str
    key: str
    draw: Callable[[np.random.Generator], Case] | None = None

    def numbered(self, number: int) -> Self:
        """The problem with a variable of its own, so that one answer is never taken for another's."""
        return replace(self, key=self.key.replace("answer =", f"answer_{number} ="))

    @property
    def solution(self) -> str:
        """The key as the source of a cell."""
        return dedent(self.key).strip()

    @property
    def name(self) -> str:
        """Of the variable that holds the answer."""
        return re.findall(r"^def (\w+)" if self.draw else r"^(answer\w*) =", self.solution, re.MULTILINE)[0]

    @property
    def blank(self) -> str:
        """What the student is given to fill in."""
        return f"{self.solution.splitlines()[0]}\n    ..." if self.draw else f"{self.name} = ..."

    def solve(self) -> Any:
        """The right number or function."""
        names: dict[str, Any] = {}
        exec(f"{IMPORTS}\n{self.solution}", names)
        return names[self.name]

    def as_exercise(self) -> Exercise:
        """The problem as an item for marking."""
        right = self.solve()
        if self.draw:
            return Exercise(self.draw, close_to(right))
        return stated_answer(lambda given: abs(float(given) - right) <= TOLERANCE)
