"""The value of a formula on given data, by the naive evaluator."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import ctx, fmpq

from lsqproof.proof.evaluator import numbers
from lsqproof.proof.evaluator.points import Key, Point, exported
from lsqproof.proof.expressions import Expr, Given, Relation
from lsqproof.proof.statement.expansion import Expansion
from lsqproof.proof.statement.givens import Givens
from lsqproof.proof.statement.problem import Problem


@lru_cache(maxsize=256)
def _problem_of(tree: Expr, givens: tuple[Given, ...]) -> Problem:
    claim = Relation(tree, "=", tree)
    return Problem(claim, Expansion(Givens(claim, givens), by_rows=True))


def evaluate(tree: Expr, values: Mapping[str, Any], givens: Sequence[Given] = ()) -> Any:
    """The value of a formula: a Fraction, a float if it is irrational, or rows of them.

    `values` gives each name a number, a list for a sequence or a vector, or rows for a matrix.
    Raises ZeroDivisionError where the formula has no value.
    """

    def lookup(key: Key) -> fmpq:
        value = values[key[0]]
        for place in key[1]:
            value = value[place] if isinstance(value, Mapping) else value[place - 1]
        return fmpq(*Fraction(value).as_integer_ratio())

    problem = _problem_of(tree, tuple(givens))
    with ctx.workprec(numbers.PRECISION):
        return exported(Point(problem, lookup).value(problem.claim.left, {}))
