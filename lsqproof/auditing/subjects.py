"""Calling somebody's solver, and recording whatever it does."""

import copy
import inspect
import re
import reprlib
import shlex
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from lsqproof.auditing.cases import plain_problem
from lsqproof.auditing.problems import Problem
from lsqproof.auditing.programs import NoAnswer, OutOfTime, Program
from lsqproof.auditing.settings import Settings
from lsqproof.datasets.recipes import Array
from lsqproof.errors import InputError

_WEIGHT_NAMES = ("weights", "sample_weight", "w", "weight")
_RESULT_NAMES = ("coefficients", "params", "coef_", "x")
# What NumPy says by itself when arithmetic goes wrong is nobody's decision to warn.
_ACCIDENT = re.compile(
    "(divide by zero|invalid value|overflow|underflow) encountered"
    "|Degrees of freedom <= 0|Mean of empty slice"
)
_UNRELATED = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning)


@dataclass
class Outcome:
    """One call. `coefficients` is None if the solver raised or returned something else."""

    result: Any = None
    coefficients: Array | None = None
    error: BaseException | None = None
    warnings: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    seconds: float = 0


class Subject:
    """A function, an estimator or a program, with the settings that it is held to."""

    def __init__(self, solver: Any, **options: Any) -> None:
        if inspect.isclass(solver) and hasattr(solver, "fit"):
            try:
                solver = solver()
            except TypeError as error:
                raise InputError(f"{error}; audit an instance, or a function of X and y") from None
        self.solver = solver
        self.is_estimator = hasattr(solver, "fit") and not callable(solver)
        if self.is_estimator:
            signature = "with-intercept" if getattr(solver, "fit_intercept", False) else "matrix"
            if options.setdefault("signature", signature) != signature:
                raise InputError(f"{solver!r} needs the signature {signature!r}")
        elif not callable(solver):
            raise InputError(f"{reprlib.repr(solver)} is neither a function nor an estimator")
        self.settings = Settings(**options)
        if isinstance(solver, Program):
            solver.timeout = self.settings.timeout
        self._function: Callable[..., Any] = partial(_fit, solver) if self.is_estimator else solver
        self.weight_keyword = self._check_parameters(solver.fit if self.is_estimator else solver)

    @property
    def name(self) -> str:
        if isinstance(self.solver, Program):
            return shlex.join(self.solver.command)
        if home := self.home:
            return ".".join(home)
        return str(getattr(self.solver, "__name__", None) or " ".join(repr(self.solver).split()))

    @property
    def home(self) -> tuple[str, str] | None:
        """The module and name by which the solver can be imported, if there are such."""
        name, parts = (
            getattr(self.solver, "__name__", ""),
            str(getattr(self.solver, "__module__", "")).split("."),
        )
        for module in (".".join(parts[:end]) for end in range(1, len(parts) + 1)):
            if (
                module != "__main__"
                and getattr(sys.modules.get(module), "__dict__", {}).get(name) is self.solver
            ):
                return module, name
        return None

    def _check_parameters(self, function: Callable[..., Any]) -> str | None:
        """Refuse a function that no case could call; return the keyword of its weights, if any."""
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):  # compiled functions often do not tell
            return None
        later = list(signature.parameters.values())[2:]
        named = [p.name for p in later if p.name in _WEIGHT_NAMES and p.kind != p.POSITIONAL_ONLY]
        keywords = dict.fromkeys(named[:1] if self.settings.weights else ())
        try:
            signature.bind(*range(2 + self.settings.weights - len(keywords)), **keywords)
        except TypeError as error:
            given = "X, y and weights" if self.settings.weights else "X and y alone"
            raise InputError(
                f"{self.name}{signature} cannot be called with {given}: {error}"
            ) from None
        return next(iter(keywords), None)

    def call(self, problem: Problem, arguments: dict[str, Array] | None = None) -> Outcome:
        """Solve the problem, in fresh arrays unless `arguments` holds it already."""
        arguments = arguments or problem.arguments()
        before = {name: _state(values) for name, values in arguments.items()}
        given = list(arguments.values())
        keywords = {self.weight_keyword: given.pop()} if self.weight_keyword else {}
        outcome, is_program = Outcome(), isinstance(self.solver, Program)
        # Processor time does not grow when the machine is busy, but a program's is not ours.
        clock = time.perf_counter if is_program else time.thread_time
        start = clock()
        with (
            warnings.catch_warnings(record=True) as caught,
            np.errstate(all="warn", under="ignore"),
        ):
            warnings.simplefilter("always")
            try:
                with nullcontext() if is_program else _time_limit(self.settings.timeout):
                    outcome.result = self._function(*given, **keywords)
            except (Exception, SystemExit, NoAnswer) as error:
                outcome.error = error.with_traceback(None)
            else:
                outcome.coefficients = coefficients_in(outcome.result, problem)
                if outcome.coefficients is None:
                    self.close()  # a program's next line might belong to this answer
        outcome.seconds = clock() - start
        outcome.changed = [name for name in arguments if _state(arguments[name]) != before[name]]
        outcome.warnings = [
            str(warning.message)
            for warning in caught
            if not issubclass(warning.category, _UNRELATED)
            and not _ACCIDENT.match(str(warning.message))
        ]
        return outcome

    def warned_on_purpose(self, outcome: Outcome) -> bool:
        return bool(outcome.warnings and set(outcome.warnings) - self._usual_warnings)

    @cached_property
    def _usual_warnings(self) -> set[str]:
        """A warning that ordinary data get too tells the caller nothing."""
        return set(self.call(plain_problem(replace(self.settings, seed=0))).warnings)

    def close(self) -> None:
        if isinstance(self.solver, Program):
            self.solver.close()


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt an iteration that never converges, where an alarm is to be had and is free."""
    if (
        sys.platform == "win32"
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL
    ):
        yield
        return

    def interrupt(*_: object) -> None:
        if not hasattr(getattr(sys.gettrace(), "__self__", None), "set_continue"):  # a debugger
            raise OutOfTime(f"no answer in {seconds:g} s")

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _state(values: Array) -> tuple[Any, ...]:
    return values.shape, values.dtype, values.flags.writeable, values.tobytes()


def _fit(estimator: Any, *arguments: Array, **keywords: Array) -> Any:
    fitted = copy.deepcopy(estimator)
    fitted.fit(*arguments, **keywords)
    if getattr(fitted, "fit_intercept", False):
        return np.hstack((fitted.coef_, fitted.intercept_))
    return fitted.coef_


def coefficients_in(result: Any, problem: Problem) -> Array | None:
    """A copy of the coefficients in what a solver returned, or None if they are not there."""
    try:
        values = np.asarray(_unwrapped(result, problem))
        if values.dtype.kind not in "fiuO" or any(value is None for value in values.flat):
            return None
        if values.size != problem.columns or values.squeeze().ndim > 1:
            return None
        return values.astype(float).ravel()
    except Exception:  # reading a result runs the solver's code too
        return None


def _unwrapped(result: Any, problem: Problem) -> Any:
    if problem.signature == "line" and hasattr(result, "slope") and hasattr(result, "intercept"):
        return np.hstack((result.slope, result.intercept))
    if hasattr(result, "__array__"):
        return result
    if isinstance(result, tuple):
        first = np.asarray(result[0])
        if first.ndim and first.size == problem.columns:  # (coefficients, residuals, rank, ...)
            return first
        if problem.signature == "line":  # (slope, intercept, r, ...)
            return np.hstack(result[:2])
        if problem.signature == "with-intercept" and first.ndim:  # (slopes, intercept)
            return np.hstack((first, result[1]))
    return next((getattr(result, name) for name in _RESULT_NAMES if hasattr(result, name)), result)
