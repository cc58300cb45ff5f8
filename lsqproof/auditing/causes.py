"""Experiments that establish why a solver failed. Each cause is stated with its evidence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from lsqproof.auditing.cases import plain_problem
from lsqproof.auditing.findings import Finding, examine
from lsqproof.auditing.problems import Problem
from lsqproof.auditing.subjects import Subject
from lsqproof.datasets.recipes import Array
from lsqproof.solvers.accuracy import THRESHOLD
from lsqproof.solvers.exact import reference as solve_exactly

_WRONG_ANSWERS = ("inaccurate", "not-finite", "not-a-minimiser", "raises")


def heading(cause: str | None) -> str:
    """The name of a cause, without its evidence."""
    return (cause or "").partition(":")[0]


class Diagnosis:
    """Experiments on the solver as a whole are made once, and shared by its findings."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._plain = plain_problem(subject.settings)

    def cause(self, finding: Finding) -> str | None:
        if finding.kind not in _WRONG_ANSWERS:
            return None
        with np.errstate(all="ignore"):
            return next(self._causes(finding), None)

    def _causes(self, finding: Finding) -> Iterator[str]:
        problem, b = finding.problem, finding.outcome.coefficients
        if not examine(self._subject, problem).findings:
            yield "depends on earlier calls or on chance: the same input passes when tried again"
        if self._cured(finding, replace(problem, layout="C"), problem.layout != "C"):
            yield "depends on memory layout: a contiguous copy, stored by rows, passes"
        if problem.reference.singular:
            return
        # Squaring explains an error only if the problem is ill-conditioned enough for its size.
        cut, least_condition = None, 1e3
        if finding.kind == "inaccurate" and finding.judgement and b is not None:
            yield from self._habits
            yield from _other_problems(finding, b)
            cut = _cut_off(problem, b)
            least_condition = max(finding.judgement.ratio / THRESHOLD, 30)
        if problem.reference.condition > least_condition and self._squares_condition:
            yield (
                "squares the condition number: its error grows with the square, as that of the"
                " normal equations or of raw sums does; use QR, or centre the data"
            )
        if self._cured(finding, _equilibrated(problem)):
            cure = "the same problem passes with its columns and y rescaled by powers of two"
            name = f"scale-sensitive rank cut-off: {cut};" if cut else "scale-sensitive:"
            yield f"{name} {cure}"
        if cut:
            yield f"rank cut-off: {cut}"
        varying = np.argmax(np.ptp(problem.X, axis=0) > 0)
        order = np.argsort(problem.X[:, varying], kind="stable")
        if self._cured(finding, problem.with_rows(order), (np.diff(order) < 0).any()):
            yield "depends on the order of the rows: they pass when sorted"
        if self._cured(finding, problem.with_rows(slice(-1)), problem.rows > problem.columns + 10):
            yield f"depends on size: the first {problem.rows - 1} rows pass"

    def _answer(self, problem: Problem) -> Array:
        b = self._subject.call(problem).coefficients
        return np.full(problem.columns, np.nan) if b is None else b

    def _cured(self, finding: Finding, changed: Problem, differs: bool | np.bool_ = True) -> bool:
        return bool(differs) and _explains(finding, changed, self._answer(changed))

    @cached_property
    def _habits(self) -> list[str]:
        """Faults that show even on ordinary data."""
        plain, b = self._plain, self._answer(self._plain)
        if not np.isfinite(b).all() or not b.any():
            return []
        if np.array_equal(b, self._answer(replace(plain, y=-2 * plain.y))):
            return ["ignores y or keeps an old answer: another y gives the very same coefficients"]
        if plain.X.dtype == np.float32:
            return []
        if not plain.reference.judge(b).passed:
            if np.array_equal(b, b.astype(np.float32)) and (b != b.round(3)).any():
                return ["single precision inside: its results for float64 data are float32 numbers"]
            if all(float(f"{value:.13g}") == value for value in b):
                return ["rounds its result: the coefficients are short decimals"]
            X, y = (values.astype(np.float32).astype(float) for values in (plain.X, plain.y))
            for name, short in (("X", replace(plain, X=X)), ("y", replace(plain, y=y))):
                if np.array_equal(b, self._answer(short)):
                    return [f"single precision inside: rounding {name} to float32 changes nothing"]
        return list(self._ridge())

    def _ridge(self) -> Iterator[str]:
        """Under a penalty λ‖b‖², the gradient of the squares is λb."""
        for scale in (1, 2.0**-20):
            X = self._plain.X.copy()
            X[:, : self._plain.inputs] *= scale
            probe = replace(self._plain, X=X)
            b, exact = self._answer(probe), np.array(probe.reference.rounded)
            if not np.isfinite(b).all() or probe.reference.judge(b).passed:
                continue
            weights = 1 if probe.weights is None else probe.weights
            penalty = ((X.T * weights) @ (probe.y - X @ b) / b)[0]
            if not 0 < penalty < np.inf or probe.inputs == 1:  # one slope fits some penalty anyway
                continue
            sparing_intercept = penalty * (np.arange(probe.columns) < probe.inputs)
            for ridge in (penalty, sparing_intercept):
                shrunk = solve_exactly(X, probe.y, weights=probe.weights, ridge=ridge).coefficients
                if (abs(b - shrunk) < 0.01 * abs(b - exact)).all():
                    yield f"hidden ridge: the answer is that of a penalty of {penalty:.1g}·‖b‖²"
                    return

    @cached_property
    def _squares_condition(self) -> bool:
        """Whether the ratio, flat for a stable solver, rises in step with the conditioning."""
        near, far = (2.0**3, 2.0**10) if self._plain.X.dtype == np.float32 else (2.0**12, 2.0**22)
        usual, low, high = (self._typical_ratio(offset) for offset in (0, near, far))
        in_step = (far / near) ** 0.6 < high / (low or np.inf) < (far / near) ** 1.4
        return usual <= THRESHOLD and high > 10 and in_step

    def _typical_ratio(self, offset: float) -> float:
        ratios = []
        for variant in range(0, 60, 12):
            plain = plain_problem(self._subject.settings, variant)
            X = plain.X.copy()
            X[:, np.ptp(X, axis=0) > 0] += offset
            probe = _equilibrated(replace(plain, X=X))
            ratios.append(probe.reference.judge(self._answer(probe)).ratio)
        return float(np.median(ratios))


def _explains(finding: Finding, problem: Problem, b: Array) -> bool:
    """Whether b solves the problem, and by too wide a margin for luck."""
    reference = problem.reference
    failed = finding.judgement.ratio if finding.judgement else np.inf
    alike = reference.judged and reference.singular == finding.problem.reference.singular
    return alike and reference.judge(b).ratio <= min(THRESHOLD, failed / 200)


def _other_problems(finding: Finding, b: Array) -> Iterator[str]:
    """Slips of bookkeeping, which leave the right answer to another question."""
    problem = finding.problem
    order = np.argsort(b)[np.argsort(np.argsort(problem.reference.rounded))]
    if _explains(finding, problem, b[order]):
        yield f"permuted: the coefficients are right when read in the order {order.tolist()}"
    if problem.weights is not None:
        for power, used in ((0, "no weights"), (2, "the weights squared"), (0.5, "their roots")):
            if _explains(finding, replace(problem, weights=problem.weights**power), b):
                yield f"misuses the weights: the answer is the fit with {used}"
    rows = np.arange(problem.rows)
    for row in rows[::-1] if problem.rows <= 12 else rows[[-1, 0]]:
        if problem.rows > problem.columns and _explains(finding, problem.with_rows(rows != row), b):
            yield f"drops rows: the answer is the fit without row {row + 1} of {problem.rows}"


def _equilibrated(problem: Problem) -> Problem:
    """The same problem, digit for digit, with every array that the solver gets of size about 1."""

    def unit_sized(values: Array) -> Array:
        exponents = np.frexp(np.abs(values).max(axis=0))[1]
        return np.asarray(np.ldexp(values, 1 - exponents))

    weights = None if problem.weights is None else unit_sized(problem.weights)
    if problem.X.dtype.kind != "f":
        return problem
    return replace(problem, X=unit_sized(problem.X), y=unit_sized(problem.y), weights=weights)


def _cut_off(problem: Problem, b: Array) -> str | None:
    """Describe the truncated SVD that gives b, if one does."""
    X, y = problem.X.astype(float), problem.y.astype(float)
    weights = np.ones(problem.rows) if problem.weights is None else problem.weights.astype(float)
    forms = [("X", X, y, 1.0), ("the column-scaled X", X, y, np.linalg.norm(X, axis=0))]
    if problem.signature != "matrix":
        x, y = (values - np.average(values, axis=0, weights=weights) for values in (X[:, :-1], y))
        forms.append(("the centred X", x, y, 1.0))
    for name, matrix, target, scale in forms:
        root, count = np.sqrt(weights), matrix.shape[1]
        sizes = np.abs(matrix).max(axis=0)
        error = np.abs(sizes * (b - problem.reference.rounded)[:count]).max()
        scaled = root[:, None] * matrix / scale
        if not np.isfinite(scaled).all():
            continue
        U, s, Vt = np.linalg.svd(scaled, full_matrices=False)
        for rank in range(1, count):
            truncated = (root * target) @ U[:, :rank] / s[:rank] @ Vt[:rank] / scale
            if np.abs(sizes * (b[:count] - truncated)).max() < 1e-4 * error:
                return (
                    f"the answer is that of taking a singular value of {name},"
                    f" {s[rank] / s[0]:.1g} of the largest, for zero"
                )
    return None
