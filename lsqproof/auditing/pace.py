"""Keeping large problems from a solver that is right, but slow or greedy for memory."""

import math

from lsqproof.auditing.problems import Problem
from lsqproof.auditing.programs import OutOfTime
from lsqproof.auditing.settings import Settings
from lsqproof.auditing.subjects import Outcome

SLOW_CALL = 0.5  # seconds; after one such call, larger problems are left out
_ALWAYS_RUN = 5_000


def cost(problem: Problem) -> int:
    """n·m², with all small problems counted alike."""
    return max(problem.rows * problem.columns**2, _ALWAYS_RUN)


class Pace:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._affordable = self._quickest = math.inf
        self._has_hung = False

    def objection(self, problem: Problem) -> str | None:
        """The reason not to run this problem, if there is one."""
        if self._has_hung:
            return "the solver had passed its time limit"
        if cost(problem) > self._affordable:
            return "too large at this solver's pace (max_rows overrides that)"
        return None

    def record(self, problem: Problem, outcome: Outcome) -> str | None:
        """Learn from a call, and give the reason not to judge it, if there is one."""
        self._quickest = min(self._quickest, outcome.seconds)  # a program's start is not its pace
        if cost(problem) == _ALWAYS_RUN:
            waived = "no-answer" in self._settings.waive
            self._has_hung = isinstance(outcome.error, OutOfTime) and not waived
        elif isinstance(outcome.error, MemoryError | OutOfTime):
            self._affordable = cost(problem)
            return "the solver ran out of memory or time on a large problem"
        elif outcome.seconds > self._quickest + SLOW_CALL and self._settings.max_rows is None:
            self._affordable = cost(problem)
        return None
