"""Rule out edits of a false line by their values on samples, which all the edits share.

The line is put into the core's terms once, and each edit is made there. That is much cheaper than
to state each edited line anew. It only rules out: an edit that is left must still be proved.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from flint import ctx

from lsqproof.claims.obligations import Attempt
from lsqproof.documents.differences import has_form_of
from lsqproof.notation.editing import rewritten, with_child
from lsqproof.proof.budget import STEPS_PER_SECOND, step_limit
from lsqproof.proof.evaluator.numbers import PRECISION
from lsqproof.proof.evaluator.points import Point
from lsqproof.proof.evaluator.samples import Hints, Sample, styles
from lsqproof.proof.evaluator.solving import meet
from lsqproof.proof.expressions import Entry, Expr, Mean, Node, Relation, Symbol
from lsqproof.proof.statement.expansion import Expansion
from lsqproof.proof.statement.givens import Givens
from lsqproof.proof.statement.problem import Problem
from lsqproof.proof.verdicts import ShapeClash, Undecided
from lsqproof.semantics.defaults import traits

MOST_SAMPLES = 3
MOST_DRAWS = 6  # of which some do not meet the premises
STEPS = STEPS_PER_SECOND // 20  # for one sample


class Screen:
    def __init__(self, written: Relation, attempt: Attempt) -> None:
        self._written, self._goal = written, attempt.goal
        self._meanings: dict[Expr, Expr | None] = {}  # None if a part has two
        for part, meaning in _counterparts(written, attempt.goal):
            same = self._meanings.get(part, meaning) is meaning
            self._meanings[part] = meaning if same else None
        for statement in (attempt.goal, *attempt.givens):
            for name in statement.walk():  # what is left after unfolding stands for itself
                if isinstance(name, Symbol | Entry | Mean):
                    self._meanings.setdefault(name, name)
        self._points: list[Point] = []
        self._draws: Iterator[Point] = iter(())
        with _evaluating():
            givens = Givens(attempt.goal, [*attempt.givens, *traits(attempt.goal, attempt.givens)])
            problem = Problem(attempt.goal, Expansion(givens, by_rows=True))
            if not (problem.expansion.has_jacobian or problem.expansion.ambiguity):
                self._expansion, self._draws = problem.expansion, _points(problem)

    @property
    def has_samples(self) -> bool:
        return any(self._shared_points())

    def rules_out(self, edited: Relation) -> bool:
        """Whether it fails on a sample that meets the premises, or breaks the shapes."""
        with suppress(Undecided):
            sides = zip(self._written.children, self._goal.children, edited.children, strict=True)
            left, right = (self._edited(*side) for side in sides)
            for point in self._shared_points():
                with _evaluating():
                    try:
                        goal = self._expansion.relation(Relation(left, edited.sign, right))
                    except ShapeClash:
                        return True
                    if point.holds(goal, {}) is False:
                        return True
        return False

    def _shared_points(self) -> Iterator[Point]:
        yield from self._points
        for point in self._draws:
            self._points.append(point)
            yield point

    def _edited(self, old: Expr, meaning: Expr, new: Expr) -> Expr:
        """What `new` means, if `old` means `meaning`."""
        if old is new:
            return meaning
        if _is_like(old, meaning) and _is_like(old, new):
            places = [k for k, part in enumerate(old.children) if part is not new.children[k]]
            if len(places) == 1:
                parts = (tree.children[places[0]] for tree in (old, meaning, new))
                return with_child(meaning, places[0], self._edited(*parts))
        return rewritten(new, lambda part: meaning if part is old else self._meaning(part))

    def _meaning(self, part: Expr) -> Expr | None:
        meaning = self._meanings.get(part)
        if meaning is None and isinstance(part, Symbol | Entry | Mean):
            raise Undecided("the line does not show what this name means")
        return meaning


@contextmanager
def _evaluating() -> Iterator[None]:
    """What has no value on a sample is not ruled out by it."""
    with (
        suppress(Undecided, ShapeClash, ZeroDivisionError, RecursionError),
        step_limit(STEPS),
        ctx.workprec(PRECISION),
    ):
        yield


def _is_like(one: Node, other: Node) -> bool:
    """Whether they differ only in their children. A name with its indexes counts as a whole."""
    return not isinstance(one, Symbol | Entry | Mean) and has_form_of(one, other)


def _counterparts(written: Node, meaning: Node) -> Iterator[tuple[Expr, Expr]]:
    if _is_like(written, meaning):
        for pair in zip(written.children, meaning.children, strict=True):
            yield pair
            yield from _counterparts(*pair)


def _points(problem: Problem) -> Iterator[Point]:
    hints, found = Hints(problem), 0
    equations = [each for each in problem.hypotheses if each.relation.sign == "="]
    for style in islice(styles(), MOST_DRAWS):
        admitted = False
        with _evaluating():
            sample = Sample(problem, hints, style)
            if equations:
                meet(sample, equations)
            point = sample.point()
            admitted = all(
                point.holds(each.relation, bound)
                for each in problem.hypotheses
                for bound in point.instances(each)
            )
        if admitted:
            yield point
            if (found := found + 1) == MOST_SAMPLES:
                return
