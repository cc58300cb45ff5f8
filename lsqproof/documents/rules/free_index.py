"""free-index: one side of an equation has an index that the left side sums over or lacks.

In `b = \\sum c_i y_i = c_i (a + x_i)` the second sum has lost its sign, and in
`g_k = \\sum_j A_{ij} x_j` the i should be k.
"""

from collections.abc import Hashable, Iterator

from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import Mention, Usage, Written, once_each, usage_of
from lsqproof.documents.rules.outline import everything, is_letter, letters_in, spelled, terms_in
from lsqproof.documents.rules.predictions import predictions
from lsqproof.notation.customs import customary
from lsqproof.notation.vocabulary import NAME_WORDS

_HINT = "a summation sign may be missing"
_SUMS_OF_SQUARES = {rf"\mathrm{{{word}}}" for word in NAME_WORDS - {"VIF"}}
Totals = dict[str, tuple[Written, set[str]]]  # a left side, where it was a sum, and of which names


def free_index(document: Document) -> Iterator[Finding]:
    return once_each(_slips(usage_of(document)))


def _slips(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    totals: Totals = {}
    for written in usage.rows:
        yield from _unsummed_gradient(usage, written)
        if not (written.layout.is_clear and written.is_equation):
            continue
        equation = _Equation(usage, written, totals)
        for mention in written.mentions:
            for index in usage.counters(mention) if mention.side and not mention.generic else ():
                free = mention.is_free(index) and index not in written.loose[0]
                if free and (why := equation.fault(mention, index)):
                    reason = f"`{mention.part}` has a free index {index}, {why}"
                    key = (equation.head, index) if not mention.under else str(mention.part)
                    sure = bool(mention.under and equation.lost(mention)) and written.is_alone(
                        index, mention.side
                    )
                    yield key, written.finding(mention.side, "free-index", reason, sure)
        if names := {m.name for m in written.mentions if m.side and m.under and usage.counters(m)}:
            totals[equation.head] = totals[written.sides[0][0].text] = written, names


def _unsummed_gradient(usage: Usage, written: Written) -> Iterator[tuple[Hashable, Finding]]:
    """`(y_i - b x_i) x_i = 0` is a normal equation only as a sum."""
    text = written.row.text
    vanishes = (
        any(spelled(side[:1]) == "0" for side in written.sides[1:]) and written.layout.is_clear
    )
    if not vanishes or written.operators or written.letters[r"\Sigma"] or r"\forall" in text:
        return
    for prediction in predictions(usage, written):
        observed, index = prediction.observed, prediction.index
        side = written.sides[observed.side]
        fitted = customary(observed.name, "response") and any(x.inputs for x in prediction.terms)
        factors = (x for x in side if index in x.indexes and customary(x.text, "input"))
        if fitted and observed.group is not side and len(terms_in(side)) == 1 and any(factors):
            reason = f"`{observed.part}` has a free index {index}, as if the residual of each "
            yield (
                _HINT,
                written.finding(observed.side, "free-index", f"{reason}sample were 0: {_HINT}"),
            )


class _Equation:
    def __init__(self, usage: Usage, written: Written, totals: Totals) -> None:
        self.usage, self.written, self.totals = usage, written, totals
        left = written.sides[0]
        self.head = spelled(left)
        self.summed = {
            index
            for mention in written.mentions
            for index in usage.counters(mention)
            if any(op.index == index or not op.letters for op in mention.under)
        }
        self.lowered = {x for part in everything(left) for x in part.indexes if x.isalpha()}
        self.lowered &= written.loose[0]
        self.running = {m.name for m in written.mentions if m.side and usage.counters(m)}
        self.whole = {
            (m.name, m.side) for m in written.mentions if m.is_whole and not m.part.indexes
        }
        self.left_names = letters_in(left)

    def fault(self, mention: Mention, index: str) -> str | None:
        if self.is_general_term(mention) or self.is_label(mention):
            return None
        if mention.under:
            return self.exchanged(mention, index)
        if self.written.letters[r"\Sigma"] or self.written.letters[r"\Pi"]:
            return None  # it may be typed for a sum
        # `0 = f(\sum_j a_j) - f(a_j)` holds for each j.
        if index in self.summed and (self.left_names or mention.side > 1):
            return f"which this equation sums over elsewhere: {_HINT}"
        if self.written.operators or any(map(self.usage.is_counter, self.written.loose[0])):
            return None
        why = self.unsummed(mention, index)
        return why and f"{why}: {_HINT}"

    def is_general_term(self, mention: Mention) -> bool:
        """The `a_k` of `a_0 + \\dots + a_k + \\dots`."""
        return any(part.text == r"\dots" for part in mention.group)

    def is_label(self, mention: Mention) -> bool:
        """Beside `t_p`, the n of `t_n` counts nothing."""
        kin = (m for m in self.written.mentions if m.name == mention.name and not m.under)
        others = {index for m in kin for index in m.part.indexes} - {*mention.part.indexes}
        return any(is_letter(x) and not self.usage.is_counter(x) for x in others)

    def lost(self, mention: Mention) -> list[str]:
        """The indexes of the left side that the side of this name lacks."""
        lacking = self.lowered - self.written.loose[mention.side]
        return sorted(filter(self.usage.is_counter, lacking))

    def exchanged(self, mention: Mention, index: str) -> str | None:
        """Within a sum. One that holds for each j, as `\\sum_i x_{ij} e_i = 0`, is not a fault."""
        if lost := self.lost(mention):
            return f"where the left side has {lost[0]}"
        own = mention.under[-1].index
        elsewhere = sum(index in letters for letters in self.written.loose) > 1
        if own in self.usage.indexed[mention.name] and own not in mention.part.indexes:
            named = not any(op.side == 0 for op in self.written.operators)
            if named and not elsewhere and self.written.letters[index] == 1:
                return f"which the left side lacks: the {mention.under[-1].noun} runs over {own}"
        return None

    def unsummed(self, mention: Mention, index: str) -> str | None:
        """With no sum in the row, a loss may be that of one sample. These cannot be."""
        written, left = self.written, self.written.sides[0]
        sizes = self.usage.sizes
        for divisor in mention.divisors if left[0].is_letter or r"\partial" in self.head else ():
            size = divisor.rstrip("-")
            if size in sizes or (not sizes and customary(size, "size")):
                return "and is divided by a count as a sum would be"
        for other in (mention.side + 1, mention.side - 1):
            if other and (mention.name, other) in self.whole and index not in written.loose[other]:
                return "which the other sides lack"
        if left[0].text in _SUMS_OF_SQUARES:
            return f"which `{self.head}` lacks"
        totals = [self.head] if len(left) == 1 and left[0].below else []
        if spelled(written.sides[-1]) == "0" and r"\partial" in self.head:
            totals += sorted(self.left_names)
        for total, names in (self.totals[name] for name in totals if name in self.totals):
            if self.running <= names:
                return f"which {total.row.place} sums over"
        return None
