"""wrong-size: a list, sum or matrix that ends at another size than the text gives it.

`(x_1, \\dots, x_n) \\in \\mathbb{R}^d` has two lengths, and with "m samples" and "n features" a
sum of the responses cannot end at n.
"""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lsqproof.documents.parsing import Row
from lsqproof.documents.rules.extents import Extent, extents_in
from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import Usage, Written, once_each, usage_of
from lsqproof.documents.rules.lists import runs_in
from lsqproof.documents.rules.outline import Parts, is_letter, letters_in, spelled
from lsqproof.documents.sources import Place
from lsqproof.notation.customs import customary
from lsqproof.notation.names import stem
from lsqproof.semantics.cues import SLOT, pooled
from lsqproof.semantics.scope import Scope
from lsqproof.semantics.values import REMEMBERED

_MARKS = r"\${1,2}|\\[()]|[*_`]{1,2}"  # of mathematics or emphasis
_LONE_LETTER = re.compile(
    rf"(?:(?:{_MARKS}) ?|(?<![^\s(，\u3040-\u9fff]))"
    rf"([A-Za-z])(?: ?(?:{_MARKS})|(?![A-Za-z0-9=(^{{]))"
)
_MOST_LETTERS = 5000  # of one file, around which words are sought
_AROUND = 50  # characters in which words may say what a letter counts
_PASSAGE = 1200  # characters for which what they say is taken to last


class _Count(NamedTuple):
    """A letter that words give as the number of samples or of features."""

    what: str
    letter: str
    place: Place

    def __str__(self) -> str:
        return f"at {self.place} there are {self.letter} {self.what}"

    def is_near(self, place: Place) -> bool:
        return self.place.source is place.source and abs(self.place.start - place.start) < _PASSAGE


def wrong_size(document: Document) -> Iterator[Finding]:
    usage = usage_of(document)
    scopes = {row: bound.scope for bound, row in document}
    declared = _against_declarations(usage, scopes)
    return once_each((*declared, *_against_counts(usage), *_divided_by_features(usage)))


def _against_declarations(
    usage: Usage, scopes: dict[Row, Scope]
) -> Iterator[tuple[Hashable, Finding]]:
    for written in usage.rows:
        for side, parts in enumerate(written.sides):
            if not (ends := _ends(parts)):
                continue
            sizes = _size_beside(written, side)
            if side and not sizes:
                sizes = _size_of_name(usage, written, scopes[written.row], ends)
            if (odd := ends - sizes) and sizes - ends:
                reason = f"the entries run to {min(odd)}, but the declared size has only "
                reason += " and ".join(sorted(sizes))
                yield min(odd), written.finding(side, "wrong-size", reason)


def _ends(parts: Parts) -> set[str]:
    """The letters at which a side ends, if it is one dotted vector or matrix."""
    whole = len(parts) == 1 and parts[0].text in ("(", "[", r"\begin")
    runs = [run for run in runs_in([parts]) if run.layout != "sum"] if whole else []
    return {run.ends[1] for run in runs if run.ends and is_letter(run.ends[1])}


def _size_beside(written: Written, side: int) -> frozenset[str]:
    """The letters in a matrix's subscript, or in the space that it is said to lie in."""
    (matrix,), following = written.sides[side], written.sides[side + 1 : side + 2]
    if any(part.text == r"\times" for part in matrix.below):
        return letters_in(matrix.below)
    lies_in = written.row.line.signs[side : side + 1] == ("in",)
    spaces = [part for parts in following for part in parts[:1] if part.text == r"\mathbb{R}"]
    return letters_in(spaces[0].above) if lies_in and spaces else frozenset()


def _size_of_name(usage: Usage, written: Written, scope: Scope, ends: set[str]) -> frozenset[str]:
    """What this section declares of the left side, unless that has run to these ends before."""
    left = written.sides[0]
    if len(left) != 1 or left[0].indexes:
        return frozenset()
    name = left[0].text
    if any(x.number < written.number for end in ends for x in usage.indexed[name].get(end, ())):
        return frozenset()
    sizes = [
        size
        for key in scope.sized
        if name in (key, stem(key))
        for size in scope.declared.get(key, ())
    ]
    return frozenset().union(*(size.names for size in sizes if size)) if all(sizes) else frozenset()


def _worded_counts(usage: Usage) -> Iterator[_Count]:
    for source in dict.fromkeys(written.row.place.source for written in usage.rows):
        text = source.text
        for found in islice(_LONE_LETTER.finditer(text), _MOST_LETTERS):
            letter, (start, end) = found[1], found.span()
            if not customary(letter, "size"):
                continue
            before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
            for what in _counted_by(f"{before} {SLOT} {after}"):
                # "The k samples nearest to x" are not the whole sample.
                if what != "samples" or customary(letter, "sample size"):
                    yield _Count(what, letter, Place(source, start, end))


@lru_cache(maxsize=REMEMBERED)
def _counted_by(words: str) -> list[str]:
    plain = " ".join(words.lower().split())
    return [what for what, pattern in pooled("counted").items() if pattern.search(plain)]


def _counted(extent: Extent) -> str | None:
    """What an extent runs over, where its names tell."""
    slopes = any(customary(name, "coefficient") and count == 1 for name, _, count in extent.axes)
    inputs = any(customary(name, "input") for name, _, _ in extent.axes)
    if extent.responses:  # alone they may be the classes, or the outputs, of one sample
        return "samples" if inputs or len(extent.responses) > 1 else None
    # The coefficients of anything else, such as components, have a number of their own.
    alone = all(
        customary(name, "coefficient") and not customary(name, "weight")
        for name, _, _ in extent.axes
    )
    return "features" if slopes and (inputs or alone) else None


def _against_counts(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    counts = list(_worded_counts(usage))
    for written in usage.rows if counts else ():
        for extent in extents_in(written):
            sized = is_letter(extent.high) and not usage.is_counter(extent.high)
            if sized and (reason := _miscount(usage, extent, counts)):
                key = _counted(extent), extent.high
                yield key, written.finding(extent.side, "wrong-size", reason)


def _miscount(usage: Usage, extent: Extent, counts: list[_Count]) -> str | None:
    high, noun, what = extent.high, extent.noun, _counted(extent)
    said = [count for count in counts if count.what == what]
    if same := next((count for count in said if count.letter.lower() == high.lower()), None):
        # A series may have a starting value.
        started = noun != "list" and any("0" in usage.indexed[x] for x in extent.responses)
        if what == "samples" and extent.low == "0" and not started:
            return f"from 0 to {high} the {noun} has one term too many: {same}"
        return None
    # Further off the letters may have changed, unless this one counts something else.
    taken = any(count.letter == high for count in counts)
    count = next((x for x in said if taken or x.is_near(extent.written.row.place)), None)
    return f"the {noun} ends at {high}, but {count}" if count else None


def _divided_by_features(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    """A loss that one formula divides by the number of samples, and another by that of features."""
    extents = [extent for written in usage.rows for extent in extents_in(written)]
    features = {x.high for x in extents if _counted(x) == "features"}
    features -= {x.high for x in extents if x.responses}
    earlier: dict[str, tuple[str, Written]] = {}
    for written in usage.rows:
        for side, size in _divisors(written):
            usual, other = earlier.setdefault(spelled(written.sides[0]), (size, written))
            if size in features and usual not in features and customary(usual, "sample size"):
                reason = f"it is divided by {size}, the number of coefficients, "
                reason += f"but at {other.row.place} by {usual}"
                yield size, written.finding(side, "wrong-size", reason)


def _divisors(written: Written) -> list[tuple[int, str]]:
    """The letters by which each right side divides its data, if it has a response."""
    data = [m for m in written.mentions if m.side and customary(m.name, "data")]
    if not any(customary(mention.name, "response") for mention in data):
        return []
    found = {
        (m.side, size) for m in data for size in m.divisors.union(*(op.divisors for op in m.under))
    }
    return sorted((side, size) for side, size in found if is_letter(size))
