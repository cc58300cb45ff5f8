"""Moving a sample until it meets the equations among the hypotheses."""

from contextlib import suppress
from functools import lru_cache
from itertools import product
from random import Random

from flint import fmpq

from lsqproof.proof.evaluator import factors, matrices, numbers
from lsqproof.proof.evaluator.matrices import rows_of
from lsqproof.proof.evaluator.numbers import IMAGINARY_PART, Real, components, is_negligible
from lsqproof.proof.evaluator.points import Key, Point
from lsqproof.proof.evaluator.samples import Sample
from lsqproof.proof.expressions import Expr, Relation
from lsqproof.proof.statement.problem import Hypothesis

MOST_UNKNOWNS = 40
FEW_UNKNOWNS = 3  # whose slopes cost no more than a test for linearity
Changes = dict[Key, Real]


def meet(sample: Sample, equations: list[Hypothesis]) -> None:
    """Solve them together where they are linear; else all but one, and that one for a square."""
    for equation in equations:
        if not equation.ranges:
            for sides in (equation.relation.children, equation.relation.children[::-1]):
                sample.values |= factors.solved(sample, *sides)
    if _solve_linear(sample, equations):
        return
    odd = equations[-1 - sample.style.seed % len(equations)]
    if _solve_linear(sample, [other for other in equations if other is not odd]):
        for keys in _unknowns(sample)[:6]:
            with suppress(ZeroDivisionError):
                for changes in _roots(sample, odd, keys[0]):
                    if _are_met(sample, equations, changes):
                        sample.values |= changes
                        return


def _residuals(point: Point, equations: list[Hypothesis]) -> list[Real]:
    gaps = (
        rows_of(point.value(_gap(equation.relation), bound))
        for equation in equations
        for bound in point.instances(equation)
    )
    found = [x for gap in gaps for row in gap for x in row]
    return [part for x in found for part in components(x)] if point.problem.is_complex else found


@lru_cache(maxsize=256)
def _gap(equation: Relation) -> Expr:
    return equation.left - equation.right


def _are_met(sample: Sample, equations: list[Hypothesis], changes: Changes) -> bool:
    return all(map(is_negligible, _residuals(sample.point(changes), equations)))


def _unknowns(sample: Sample) -> list[list[Key]]:
    """The values that may move, by name. Mostly parameters come first, so data stay small."""
    groups: dict[str, list[Key]] = {}
    for key in sample.values:
        name = key[0].rstrip(IMAGINARY_PART)
        if sample.may_move(key) and sample.hints.structures.get(name) != "orthonormal":
            groups.setdefault(name, []).append(key)
    order = list(groups.values())
    Random(sample.style.seed).shuffle(order)
    if sample.style.seed % 3 < 2:
        estimates = sample.problem.expansion.givens.having("estimate")
        order.sort(key=lambda keys: (keys[0][0] not in estimates, sample.is_data(keys[0])))
    return order


def _solve_linear(sample: Sample, equations: list[Hypothesis]) -> bool:
    base = _residuals(origin := sample.point(), equations)
    if all(map(is_negligible, base)):
        return True

    def rise(steps: dict[Key, int]) -> list[Real]:
        moved = {key: sample.values[key] + step for key, step in steps.items()}
        found = _residuals(origin.moved(moved, with_data=True), equations)
        return [x - y for x, y in zip(found, base, strict=True)]

    def is_straight(keys: list[Key]) -> bool:
        """Along one line, which costs less than a slope for each key."""
        near, far = (rise({key: t * (2 + k % 3) for k, key in enumerate(keys)}) for t in (1, 3))
        return all(is_negligible(3 * x - y) for x, y in zip(near, far, strict=True))

    slopes: dict[Key, list[Real]] = {}
    for keys in _unknowns(sample):
        with suppress(ZeroDivisionError):
            if len(slopes) + len(keys) > MOST_UNKNOWNS:
                continue
            if (slopes or len(keys) > FEW_UNKNOWNS) and not is_straight([*slopes, *keys]):
                continue
            tried = slopes | {key: rise({key: 1}) for key in keys}
            changes = newton_step(sample, tried, base)
            if changes and _are_met(sample, equations, changes):
                sample.values |= changes
                return True
            if slopes or is_straight(keys):
                slopes = tried
    return False


def _roots(sample: Sample, equation: Hypothesis, key: Key) -> list[Changes]:
    """The zeros in s of (a + b·s^d) / s^k, if the equation has that form with d = 1 or 2."""
    values = [_residuals(sample.point({key: fmpq(s)}), [equation])[0] for s in (1, 2, 3)]
    found = []
    for d, k in product((2, 1), range(7)):
        first, second, third = (x * s**k for s, x in enumerate(values, 1))
        slope = (second - first) / (2**d - 1)
        if not is_negligible(slope) and is_negligible(third - first - slope * (3**d - 1)):
            found.append({key: numbers.power(1 - first / slope, fmpq(1, d))})
    return found


def newton_step(sample: Sample, slopes: dict[Key, list[Real]], base: list[Real]) -> Changes:
    """The values at which base + Σ slope·step is zero; none if there are no such values."""
    keys = list(slopes)
    system = [[*(slopes[key][r] for key in keys), -x] for r, x in enumerate(base)]
    cleaned = [[numbers.ZERO if is_negligible(x) else x for x in row] for row in system]
    rows, pivots, _ = matrices.eliminate(cleaned, len(keys))
    if not all(is_negligible(row[-1]) for row in rows[len(pivots) :]):
        return {}
    return {keys[c]: sample.values[keys[c]] + row[-1] for c, row in zip(pivots, rows, strict=False)}
