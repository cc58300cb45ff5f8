"""stray-symbol: a formula repeats one nearby, but for a symbol that stands nowhere else.

`\\|A x - v\\|^2` after `\\|A x - b\\|^2` has a v that nothing introduces.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache

from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import (
    Mention,
    RowLayout,
    Usage,
    Written,
    once_each,
    usage_of,
)
from lsqproof.documents.rules.outline import Part, Parts, is_letter, spelled, terms_in
from lsqproof.notation.names import stem
from lsqproof.semantics.values import REMEMBERED

_REACH = 3  # symbols on each side of a name that make its setting
_CLOSE = 25  # formulas
_SILENT = (r"\cdot", r"\times", "*", "&", ".")
Setting = tuple[str, ...]


def stray_symbol(document: Document) -> Iterator[Finding]:
    return once_each(_slips(usage_of(document)))


def _slips(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    placed = [(x, *found) for x in usage.rows for found in _settings(x.layout)]
    fillers: dict[Setting, list[tuple[Written, Mention]]] = defaultdict(list)
    for written, mention, setting in placed:
        fillers[setting].append((written, mention))
    rows = Counter(x for written in usage.rows for x in set(map(stem, written.letters)))
    for written, mention, setting in placed:
        letter = stem(mention.name)
        if rows[letter] > 1 or written.letters[mention.name] > 1 or not is_letter(letter):
            continue
        for other, twin in reversed(fillers[setting]):
            alike = twin.part.indexes == mention.part.indexes and rows[stem(twin.name)] > 2
            if alike and 0 < written.number - other.number <= _CLOSE:
                reason = f"`{mention.part}` stands nowhere else, and {other.row.place} "
                reason += f"has `{twin.part}` in its place"
                yield letter, written.finding(mention.side, "stray-symbol", reason)
                break
    for written in usage.rows:
        yield from _other_case(written)


def _is_of_acronyms(layout: RowLayout) -> bool:
    """The letters of `TP / (TP + FN)` and of `SSW = …` are no names."""

    def is_initial(part: Part | None) -> bool:
        return part is not None and part.is_bare and part.is_letter and part.text.isupper()

    joined = [
        is_initial(m.part) and (is_initial(m.before) or is_initial(m.after))
        for m in layout.mentions
    ]
    heads = (side for side in layout.sides[:1] if len(side) > 2)
    return all(joined) or any(all(map(is_initial, side)) for side in heads)


def _other_case(written: Written) -> Iterator[tuple[Hashable, Finding]]:
    """`(y - X c)^T (y - x C)` has one difference in two spellings."""
    spellings: dict[tuple[int, str], str] = {}
    for side, part in written.layout.groups:
        # `(X - \mu)` and `(x - \mu)` may be a variable and its value.
        difference = part.text == "(" and any(x.text == "-" for x in part.inside)
        if difference and any(term[1:] for term in terms_in(part.inside)):
            text = " ".join(spelled((x,)) for x in part.inside)
            if (first := spellings.setdefault((side, text.lower()), text)) != text:
                reason = f"`{text}` differs from the `{first}` beside it only in capitals"
                yield text, written.finding(side, "stray-symbol", reason)


@lru_cache(maxsize=REMEMBERED)
def _settings(layout: RowLayout) -> list[tuple[Mention, Setting]]:
    """Each name that has two others close by, and what surrounds it, whatever its case."""
    named, found = {mention.part: mention for mention in layout.mentions}, []
    for side in () if _is_of_acronyms(layout) else layout.sides:
        edge = [(None, "")] * _REACH
        symbols = [*edge, *_flat(side), *edge]
        for at, (part, _) in enumerate(symbols):
            if part in named:
                around = symbols[at - _REACH : at] + symbols[at + 1 : at + _REACH + 1]
                if sum(x in named for x, _ in around) > 1:
                    found.append((named[part], tuple(text.lower() for _, text in around)))
    return found


def _flat(parts: Parts) -> Iterator[tuple[Part | None, str]]:
    for part in parts:
        if part.inside:
            yield part, part.text
            yield from _flat(part.inside)
            yield None, f"){spelled(part.above)}"
        elif part.text not in _SILENT:
            yield part, spelled((part,)) if part.is_letter else part.text
