"""Dimensions as products of powers, and the equations between them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from lsqproof.semantics.values import Value


@dataclass(frozen=True, eq=False)
class Dimension(Value):
    """The power of each unit. A unit may be an unknown, such as that of an undefined name."""

    powers: Mapping[Hashable, Fraction] = field(default_factory=dict)

    def __mul__(self, other: "Dimension") -> "Dimension":
        powers = dict(self.powers)
        for name, power in other.powers.items():
            powers[name] = powers.get(name, 0) + power
        return Dimension({name: power for name, power in powers.items() if power})

    def __pow__(self, exponent: Fraction | int) -> "Dimension":
        return Dimension({name: p * exponent for name, p in self.powers.items() if exponent})

    def __truediv__(self, other: "Dimension") -> "Dimension":
        return self * other**-1


PURE = Dimension()


def unit(name: Hashable) -> Dimension:
    return Dimension({name: Fraction(1)})


def unknown() -> Dimension:
    """One that fits anywhere."""
    return unit(object())


@dataclass
class UnitEquations:
    """Solved as they come, each for the unit in it that has the lowest `rank`."""

    rank: Callable[[Hashable], int]
    solved: dict[Hashable, Dimension] = field(default_factory=dict)

    def reduced(self, dimension: Dimension) -> Dimension:
        found = PURE
        for name, power in dimension.powers.items():
            value = self.reduced(self.solved[name]) if name in self.solved else unit(name)
            found *= value**power
        return found

    def equate(self, one: Dimension, other: Dimension) -> None:
        ratio = self.reduced(one / other)
        if ratio.powers:
            name = min(ratio.powers, key=self.rank)
            self.solved[name] = unit(name) / ratio ** (1 / ratio.powers[name])
