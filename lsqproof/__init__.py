"""Derive, prove, check, solve and audit least squares exactly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lsqproof.errors import InputError as InputError
    from lsqproof.solvers.exact import Accumulator as Accumulator
    from lsqproof.solvers.exact import lstsq as lstsq
    from lsqproof.solvers.solution import RankDeficientError as RankDeficientError

__version__ = "0.1.0"

# Names load on first use, so that `import lsqproof` costs neither NumPy nor SymPy.
_HOMES = {
    "InputError": "errors",
    "lstsq": "solvers.exact",
    "Accumulator": "solvers.exact",
    "RankDeficientError": "solvers.solution",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lsqproof' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"lsqproof.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__"})
