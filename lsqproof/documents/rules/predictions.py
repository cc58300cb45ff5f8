"""Where a formula sets one observation against its prediction: `y_i - b x_i`, `y_i = b x_i`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from lsqproof.documents.rules.indexing import Mention, RowLayout, Usage, Written
from lsqproof.documents.rules.outline import Parts, everything, letters_in, split, terms_in
from lsqproof.notation.customs import customary
from lsqproof.semantics.values import REMEMBERED


@dataclass(frozen=True)
class Term:
    mentions: tuple[Mention, ...]  # but for means
    letters: frozenset[str]  # in scripts too
    is_name: bool  # and nothing more

    @property
    def inputs(self) -> list[Mention]:
        """Those that something multiplies or is applied to."""
        return [m for m in self.mentions if self.mentions[1:] and customary(m.name, "input")]


@dataclass(frozen=True)
class Prediction:
    written: Written
    observed: Mention  # which is a term by itself
    terms: tuple[Term, ...]  # the others
    index: str  # of the sample


def predictions(usage: Usage, written: Written) -> Iterator[Prediction]:
    for observed, others in _observations(written.layout, written.is_equation):
        if index := _sample_index(usage, observed):
            yield Prediction(written, observed, others, index)


@lru_cache(maxsize=REMEMBERED)
def _observations(layout: RowLayout, is_equation: bool) -> list[tuple[Mention, tuple[Term, ...]]]:
    """Each name that may be an observation, with the terms that it is set against."""
    if layout.letters["#"]:
        return []  # the letters may be those of markup, as in `x&#x305;`
    named = {mention.part: mention for mention in layout.mentions if not mention.is_mean}

    def term(parts: Parts) -> Term:
        mentions = (named[part] for part in everything(parts, scripts=False) if part in named)
        return Term(tuple(mentions), letters_in(parts), len(parts) == 1 and parts[0] in named)

    return [
        (named[own[0]], tuple(term(x) for x in terms if x is not own))
        for candidates, terms in _comparisons(layout, is_equation)
        for own in candidates
        if len(own) == 1 and own[0] in named
    ]


def _comparisons(layout: RowLayout, is_equation: bool) -> Iterator[tuple[list[Parts], list[Parts]]]:
    """The terms that may be an observation, and all the terms, of each difference or equation."""
    for parts in (*layout.sides, *(part.inside for _, part in layout.groups)):
        for item in split(parts, (",", "&", r"\\", r"\quad", r"\|", "|")):
            if any(part.text == "-" for part in item):
                terms = terms_in(item)
                yield [terms[0], terms[-1]], terms
    if is_equation:
        yield from (([layout.sides[0]], terms_in(side)) for side in layout.sides[1:])


def _sample_index(usage: Usage, observed: Mention) -> str | None:
    if observed.part.indexes:
        alone = len(observed.part.indexes) == 1
        own = [op.index for op in observed.under if op.index in observed.part.indexes]
        return next(iter(own or usage.counters(observed)), None) if alone else None
    for op in observed.under[-1:]:
        return op.index or next((i for m in op.summand for i in usage.counters(m)), None)
    return None
