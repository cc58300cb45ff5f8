"""The units of names: from the model, from earlier formulas, and by custom."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from lsqproof.documents.rules.dimensions.algebra import PURE, Dimension, unit
from lsqproof.notation.customs import AXES, CUSTOMS, customary
from lsqproof.notation.names import stem, without_label
from lsqproof.proof.expressions import ZERO, Apply, Expr, Symbol
from lsqproof.semantics.models import LinearModel
from lsqproof.semantics.names import (
    Leaf,
    Named,
    base,
    factors_of,
    is_running,
    terms_of,
    unbolded,
    untransposed,
)
from lsqproof.semantics.values import Value

_BAR = re.compile(r"\\bar\{([^{}]*)\}")
_SQUARES = re.compile(r"[rte]ss|ss(?:[trem]|to|tot|total|res|reg|err|error|model)|ms(?:[er]|res)")
_RESCALED = re.compile(r"_.*(norm|scal|stand)")  # as a label
_ROOT_MEAN_SQUARES = ("rmse", "rse")
_DEVIATIONS = ("se", "sd", "std", "stdev", "stderr")


@dataclass(frozen=True)
class Scale:
    """The unit of some data, which the reader is free to change."""

    name: str


class KnownUnits(NamedTuple):
    dimension: Dimension
    where: str = ""  # the line that fixes it, unless custom does


INPUT, RESPONSE = (unit(Scale(axis)) for axis in AXES)


@lru_cache(maxsize=4096)
def family(name: str) -> str:
    """One name for a quantity, its estimate and its mean, and for data in either case."""
    head, label = without_label(_BAR.sub(r"\1", unbolded(base(name))))
    head = head.lower() if _is_letter_for(head, "data") else head
    label = re.sub(r"[{} ]", "", label)
    return f"{head}_{label}" if label else head


def key_of(leaf: Leaf) -> str:
    return family(leaf.name) + "()" * isinstance(leaf, Apply)


def _is_letter_for(name: str, role: str) -> bool:
    return name == stem(name) and customary(name, role)


def _word(name: str) -> str:
    return re.sub(r"\\mathrm|[{}_]", "", base(name)).lower()


def is_deviation(name: str) -> bool:
    """`SE` and `sd`, which have the units of what they are of."""
    return _word(name) in _DEVIATIONS


def is_mean_square(leaf: Leaf) -> bool:
    return _word(leaf.name) in ("mse", *_ROOT_MEAN_SQUARES)


def is_spread(tree: Expr) -> bool:
    """A plain or estimated σ."""
    return isinstance(tree, Symbol) and _is_letter_for(family(tree.name), "deviation")


def is_root(tree: Expr) -> bool:
    """Whether it is a name that stands for the root of a variance."""
    if not isinstance(tree, Symbol | Apply):
        return False
    head = base(without_label(tree.name)[0])
    lettered = isinstance(tree, Symbol) and _is_letter_for(head, "spread")
    return lettered or _word(head) in (*_DEVIATIONS, *_ROOT_MEAN_SQUARES)


def _of_model(model: LinearModel) -> Iterator[tuple[str, Dimension]]:
    """All the inputs of one letter are rescaled together."""
    response = unit(Scale(family(model.response.name)))
    yield from ((family(x.name), response) for x in (model.response, model.noise) if x)
    for _, term in terms_of(model.signal):
        factors = sorted(map(untransposed, factors_of(term)), key=model.parameters.__contains__)
        match factors:
            case [Symbol(name) as intercept] if intercept in model.parameters:
                yield family(name), response
            case [data, slope] if isinstance(data, Named) and isinstance(slope, Named):
                if slope in model.parameters and data not in model.parameters:
                    scale = unit(Scale(without_label(family(data.name))[0]))
                    yield from ((family(data.name), scale), (family(slope.name), response / scale))


def _of_usual_line(
    written: Collection[str], slopes: Collection[str]
) -> Iterator[tuple[str, Dimension]]:
    """With no model, β₀ and β₁ are the intercept and the slope, unless the text counts from 1."""
    for letter in CUSTOMS["numbered coefficient"]:
        intercept, slope, second = (f"{letter}_{number}" for number in range(3))
        if (intercept in written or second not in written) and intercept not in slopes:
            yield from ((intercept, RESPONSE), (slope, RESPONSE / INPUT))


@dataclass(frozen=True, eq=False)
class Glossary(Value):
    modelled: Mapping[str, KnownUnits]
    response: KnownUnits
    learnt: Mapping[str, KnownUnits | None]  # None for a name that has lost its usual meaning
    sizes: frozenset[str]

    @staticmethod
    def of(
        models: Sequence[LinearModel],
        written: Collection[str],
        slopes: Collection[str],
        sizes: frozenset[str],
    ) -> "Glossary":
        modelled = {
            name: KnownUnits(dimension, model.where)
            for model in reversed(models)
            for name, dimension in _of_model(model)
        }
        if not models:
            usual = _of_usual_line(written, slopes)
            modelled = {name: KnownUnits(dimension) for name, dimension in usual}
        response = modelled[family(models[0].response.name)] if models else KnownUnits(RESPONSE)
        return Glossary(modelled, response, {}, sizes - modelled.keys())

    def knowing(self, leaf: Leaf, meaning: KnownUnits | None) -> "Glossary":
        return replace(self, learnt={**self.learnt, key_of(leaf): meaning})

    def meaning(self, leaf: Leaf) -> KnownUnits | None:
        if key_of(leaf) in self.learnt:
            return self.learnt[key_of(leaf)]
        if isinstance(leaf, Apply):  # the MSE of an estimate has the units of that estimate
            summed = _SQUARES.fullmatch(_word(leaf.name)) and not is_mean_square(leaf)
            return KnownUnits(self.response.dimension**2) if summed else None
        if isinstance(leaf, Symbol):
            if leaf.name in self.sizes:
                return KnownUnits(PURE)
            return self._named(leaf.name) or self._labelled(leaf.name)
        # The first column may be of ones, and its coefficient the intercept.
        data = customary(leaf.name, "data") and ZERO not in leaf.indexes
        general = len(leaf.indexes) == 1 and is_running(leaf)
        return self._named(leaf.name) if data or general else None

    def _named(self, name: str) -> KnownUnits | None:
        key = family(name)
        head = without_label(key)[0]
        if key in self.learnt:
            return self.learnt[key]
        if key in self.modelled:
            return self.modelled[key]
        if _RESCALED.search(key):
            return None
        if _is_letter_for(head, "data"):
            return self._named(head) if head != key else KnownUnits(unit(Scale(head)))
        if _SQUARES.fullmatch(_word(name)):
            return KnownUnits(self.response.dimension**2)
        of_response = _word(name) in _ROOT_MEAN_SQUARES or _is_letter_for(key, "noise")
        return KnownUnits(self.response.dimension) if of_response else None

    def _labelled(self, name: str) -> KnownUnits | None:
        """`s_x`, `\\sigma_{\\hat\\beta}` and `S_{xy}`, whose labels say what they are of."""
        head, label = without_label(name)
        head, label = head.removeprefix(r"\hat{"), re.sub(r"\\mathrm\{(\w+)\}", r"\1", label)
        head = head.removesuffix("}") if name.startswith(r"\hat") else head
        spread = _is_letter_for(head, "spread") or is_deviation(head)
        squares = _word(head) == "ss"
        paired = len(label) == 2 and all(customary(letter, "data") for letter in label)
        if paired and (spread or squares or _is_letter_for(head, "centred sum")):
            first, second = map(self._named, label)
            return KnownUnits(first.dimension * second.dimension) if first and second else None
        if label and (spread or squares) and (subject := self._named(label)):
            return KnownUnits(subject.dimension ** (1 + squares), subject.where)
        return None
