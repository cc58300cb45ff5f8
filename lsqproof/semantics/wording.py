"""What the words around one formula say of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, zip_longest

from lsqproof.notation.nodes import Dotted
from lsqproof.proof.expressions import Declaration, Matrix, Vector
from lsqproof.proof.statement.givens import unsquared
from lsqproof.semantics.cues import SLOT, Cue
from lsqproof.semantics.descriptions import descriptions
from lsqproof.semantics.discourse import Line, Sentence, Slot, has_words
from lsqproof.semantics.names import Named, derivatives, names_in
from lsqproof.semantics.subject import foreign_lines
from lsqproof.semantics.values import REMEMBERED, Value

ANY_NAME = ""  # among the mentions
SUPPOSING = ("assume", "if")
_NEAREST = 12  # sentences of a passage that are consulted
_HYPOTHESIS = re.compile(r"H(_\{[01aA]\})?")  # the label of one
_NEAR = 2  # paragraphs
_MANY = 6  # formulas, of which some are sure to be misread
_HARMLESS = ("invertible", "independent_columns", "independent_rows", "varying", "nonzero")
_ANYWHERE = ("rescale", "term", "rounded", "approximate", "singular")  # in its sentence
_LASTING = ("true", "change", "singular")  # through its passage


@dataclass(frozen=True, eq=False)
class Wording(Value):
    intent: str = ""  # a cue of that table
    quote: str = ""  # the words that show it
    cues: frozenset[str] = frozenset()  # that lead up to the formula
    disowned: str = ""
    caveats: tuple[str, ...] = ()  # words that were not understood, and might excuse a false line
    changes: tuple[str, ...] = ()  # those of them that may change what the names stand for
    condition: str = ""  # the first of them that opens a clause of its own sentence
    grounds: str = ""  # where the words that it is inferred from are not all known
    mentions: tuple[tuple[str, str], ...] = ()  # each name that the passage speaks of, and where
    subjects: frozenset[str] = frozenset()  # the names that stand alone in its passage
    described: frozenset[str] = frozenset()  # those of them beside words that were not understood
    paragraph: int = 0
    framed: bool = False  # words that were not understood lead up to it, and comment on it
    hedged: bool = False  # its cue is denied, or has words before it that were not understood
    strange: str = ""  # where the text around it has such words
    past: str = ""  # where its section, before the passage, has one of its names
    distant: bool = False  # and its formulas began long before
    late: bool = False  # many formulas before it have one of its names
    foreign: bool = False  # nothing near it is about least squares
    results: frozenset[str] = frozenset()  # that are named since the last equation
    topics: frozenset[str] = frozenset()  # results that its passage or heading names

    @property
    def is_derived(self) -> bool:
        """Whether the words present the formula as following from what came before."""
        return self.intent == "infer" or "algebra" in self.cues


def wordings(sentences: Sequence[Sentence]) -> dict[Line, Wording]:
    found: dict[Line, Wording] = {}
    firsts: dict[tuple[int, str], Sentence] = {}  # where each section first writes each name
    heading: tuple[Sentence, ...] = ()
    foreign = foreign_lines(sentences)
    openings: dict[int, int] = {}  # the first paragraph of each section that has a formula
    uses = Counter[str]()
    for k, sentence in enumerate(sentences):
        heading = (sentence,) if sentence.heading else heading
        if not sentence.slots:
            continue
        openings.setdefault(sentence.section, sentence.paragraph)
        before, after = sentences[max(0, k - _NEAREST) : k], sentences[k + 1 : k + 2]
        earlier, slots = _of_sentence(sentence, tuple(before), tuple(after), heading)
        for slot, wording in zip(sentence.slots, slots, strict=True):
            for line in slot.lines:
                # A shape sets no condition that could have been missed.
                shapes = line.facts and all(isinstance(x, Declaration) for x in line.facts)
                written = [] if shapes else sorted(line.written)
                origins = (firsts.setdefault((sentence.section, x), sentence) for x in written)
                past = [s for s in origins if s is not sentence and s not in earlier]
                distant = bool(past) and sentence.paragraph - openings[sentence.section] > _NEAR
                late = any(uses[name] >= _MANY for name in line.written)
                own = _of_line(line, slot, wording)
                own = _placed(own, past[0].where if past else "", distant, late, line in foreign)
                uses.update(written)
                found[line] = _directed(own, sentence, earlier)
    return found


@lru_cache(maxsize=REMEMBERED)
def _of_sentence(
    sentence: Sentence,
    before: tuple[Sentence, ...],
    after: tuple[Sentence, ...],
    heading: tuple[Sentence, ...],
) -> tuple[list[Sentence], list[Wording]]:
    """Its passage so far, and the wording of each of its formulas."""
    earlier = _passage(before, sentence)
    later = [s for s in after if not (s.heading or s.has_relations)]
    around = (*heading, *before[-2:], *earlier, sentence, *later)
    topics = frozenset(c.name for s in around for c in s.cues if c.group == "result")
    nearby = (s for s in (*before, sentence, *after) if s.section == sentence.section)
    strange = next((s.where for s in nearby if s.strange or any(_not_understood(s))), "")
    return earlier, [
        replace(
            _of_slot(slot, sentence, earlier, later),
            strange=strange,
            results=_results(slot, sentence, earlier),
            topics=topics,
        )
        for slot in sentence.slots
    ]


@lru_cache(maxsize=REMEMBERED)
def _placed(wording: Wording, past: str, distant: bool, late: bool, foreign: bool) -> Wording:
    return replace(wording, past=past, distant=distant, late=late, foreign=foreign)


def _results(slot: Slot, sentence: Sentence, earlier: Sequence[Sentence]) -> frozenset[str]:
    """The results that are named between the last equation and this formula."""
    stands_alone = not any(map(str.isalpha, sentence.text.partition("§")[0]))
    found: set[str] = set()
    for s in (*earlier[-1:], sentence) if stands_alone else (sentence,):
        end = slot.at if s is sentence else len(s.text)
        equations = [x.at for x in s.slots if x.at < end and any(line.signs for line in x.lines)]
        named = (c for c in s.cues if c.group == "result" and not c.negated)
        found = set() if equations else found
        found |= {c.name for c in named if max(equations, default=0) <= c.start < end}
    return frozenset(found)


def _passage(before: Sequence[Sentence], sentence: Sentence) -> list[Sentence]:
    """The paragraph so far, with the one before it if this one starts by drawing on it."""
    opening = next(s for s in (*before, sentence) if s.paragraph == sentence.paragraph)
    drawn = opening.cue("infer") or opening.text.lstrip().startswith(SLOT)
    first = sentence.paragraph - bool(drawn)
    return [s for s in before if s.paragraph >= first and s.section == sentence.section]


def _of_slot(
    slot: Slot, sentence: Sentence, earlier: list[Sentence], later: list[Sentence]
) -> Wording:
    passage = [*earlier, sentence]
    # A formula that stands alone belongs to the sentence before.
    lead = [] if has_words(sentence.text.partition(SLOT)[0]) else earlier[-1:]
    origin, cue = sentence, sentence.intent(slot)
    if cue is None and lead and not any(line.display for line in lead[0].lines):
        origin, cue = lead[0], next((c for c in reversed(lead[0].cues) if c.name == "infer"), None)
    cues = _cues(slot, lead, passage, later)
    mentions = _mentions(passage, later, cue, general="general" in cues)
    consulted = [sentence] if "general" in cues and not mentions else passage
    caveats = [(s, c) for s in consulted for c in _not_understood(s)]
    caveats += ((s, c) for s in later for c in _not_understood(s) if c.name in ("if", "since"))
    commented = any(s.strange and s.paragraph == sentence.paragraph for s in later)
    return Wording(
        intent=cue.name if cue else "",
        quote=origin.quote(cue) if cue else "",
        cues=cues,
        disowned=next(
            (s.quote(c) for s in (*lead, sentence, *later) if (c := s.cue("disown"))), ""
        ),
        caveats=tuple(s.quote(c) for s, c in caveats),
        changes=tuple(s.quote(c) for s, c in caveats if c.name == "special"),
        condition=next(
            (s.quote(c) for s, c in caveats if s is sentence and c.name in ("if", "since")), ""
        ),
        grounds=_grounds(passage, origin, cue),
        mentions=mentions,
        subjects=frozenset().union(*map(_spoken_of, passage)),
        described=frozenset().union(*map(_described_in, passage)),
        paragraph=sentence.paragraph,
        framed=commented and not sentence.is_plain(slot.at, slot.at),
        hedged=cue is not None and origin.hedges(cue),
    )


def _grounds(passage: list[Sentence], origin: Sentence, cue: Cue | None) -> str:
    """The clause before "so", or the sentence before "Then", if it has unknown words."""
    if cue is None or cue.name != "infer":
        return ""
    if has_words(origin.text[: cue.start]):
        return origin.where if any(at < cue.start for at in origin.strange) else ""
    before = passage[: passage.index(origin)][-1:]
    return next((s.where for s in before if s.strange and not s.heading), "")


def _cues(
    slot: Slot, lead: list[Sentence], passage: list[Sentence], later: list[Sentence]
) -> frozenset[str]:
    """Most cues count only on the way to the formula; some, anywhere in its sentence or passage."""
    *earlier, sentence = passage
    leading = [
        *(c for s in lead for c in s.cues),
        *(c for c in sentence.cues if c.start <= slot.at),
    ]
    before = (c for s in earlier for c in s.cues if c.group == "property" or c.name in _LASTING)
    found = {c.name for c in (*leading, *before) if not c.negated}
    found |= {c.name for c in sentence.cues if c.name in _ANYWHERE}
    if any(c.name == "minimised" and 0 < c.start - slot.at <= 2 for c in sentence.cues):
        found.add("minimise")
    if any(s.cue("zero_mean", "independent") for s in (sentence, *later)):
        found.add("noise")
    lacking = any(c.group == "property" and c.negated for s in passage for c in s.cues)
    quoted = any(s.cue("disown") and s.has_relations for s in earlier)
    if lacking or quoted or any(c.name == "arbitrary" for s in passage for c in s.cues):
        found.add("denied")  # so no property is taken for granted
    return frozenset(found)


def _mentions(
    passage: list[Sentence], later: list[Sentence], cue: Cue | None, general: bool
) -> tuple[tuple[str, str], ...]:
    sequels = (s for s in later if s.cues[:1] and s.cues[0].name == "where")
    found = [(name, s.where) for s in (*passage, *sequels) for name in sorted(_spoken_of(s))]
    if cue and cue.name == "infer":  # "then" draws on the sentence before
        found += ((ANY_NAME, s.where) for s in passage[-2:-1] if _is_only_words(s))
    if general:  # "for any u" frees u, and no other name
        freed = frozenset().union(*(line.written for line in passage[-1].lines if not line.display))
        found = [(name, where) for name, where in found if freed and name not in freed]
    return tuple(found)


def _of_line(line: Line, slot: Slot, wording: Wording) -> Wording:
    """Arrows, and words within a formula, come before the words around it."""
    quote = f"the arrow at {line.where}"
    labels = (x.written for x, after in pairwise(slot.lines) if after is line and not x.signs)
    if any(_HYPOTHESIS.fullmatch("".join(sorted(names))) for names in labels):
        wording = replace(wording, cues=wording.cues | {"hypothesis"})
    if line.arrow:
        return replace(wording, intent="if" if line.arrow == "if" else "infer", quote=quote)
    if any(x.arrow in ("iff", "if") for x in slot.lines) and not any(map(derivatives, line.trees)):
        return replace(wording, intent="if", quote=quote)
    if line.aside and wording.intent not in SUPPOSING:
        return replace(wording, intent="aside")
    return wording


def _directed(wording: Wording, sentence: Sentence, earlier: list[Sentence]) -> Wording:
    if sentence.directive == "given":
        return replace(wording, intent="assume", quote=f"the given at {sentence.where}")
    if earlier and earlier[-1].directive == "claim":
        return Wording("claim", f"the comment at {earlier[-1].where}", wording.cues)
    return wording


@lru_cache(maxsize=REMEMBERED)
def _not_understood(sentence: Sentence) -> tuple[Cue, ...]:
    return tuple(_loose_cues(sentence))


def _loose_cues(sentence: Sentence) -> Iterator[Cue]:
    """The cues that set a condition in words, where no formula or known property spells it out."""
    described = [found for found in descriptions(sentence) if found.cue.group == "property"]
    yield from (
        d.cue for d in described if not (d.subjects or d.cue.negated or d.cue.name in _HARMLESS)
    )
    intents = [cue for cue in sentence.cues if cue.group == "intent"]
    for cue, following in zip_longest(intents, intents[1:]):
        if cue.name not in (*SUPPOSING, "since") or any(
            _governs(sentence, cue, slot) for slot in sentence.slots
        ):
            continue
        preposition = any(c.name == "preposition" and c.start == cue.start for c in sentence.cues)
        end = following.start if following and following.name != "state" else len(sentence.text)
        if not preposition and not any(
            d.subjects and cue.end <= d.cue.start < end for d in described
        ):
            yield cue
    yield from (cue for cue in sentence.cues if cue.name == "special")


def _governs(sentence: Sentence, cue: Cue, slot: Slot) -> bool:
    return sentence.intent(slot) == cue and any(
        line.signs and all(line.sides[:1]) for line in slot.lines
    )


def _is_only_words(sentence: Sentence) -> bool:
    understood = any(found.subjects for found in descriptions(sentence))
    return not (sentence.heading or sentence.has_relations or understood)


@lru_cache(maxsize=REMEMBERED)
def _spoken_of(sentence: Sentence) -> frozenset[str]:
    """The names that stand alone or in lists, unless all that it says of them was understood."""
    found = list(descriptions(sentence))
    loose = any(
        d.cue.group == "property" and not d.subjects and d.cue.name not in _HARMLESS for d in found
    )
    described = frozenset() if loose else names_in(*(x for d in found for x in d.subjects))
    lone = (unsquared(tree) for line in sentence.lines if not line.signs for tree in line.trees)
    return (
        names_in(*(tree for tree in lone if isinstance(tree, Named | Matrix | Vector | Dotted)))
        - described
    )


@lru_cache(maxsize=REMEMBERED)
def _described_in(sentence: Sentence) -> frozenset[str]:
    worded = (
        slot
        for slot in sentence.slots
        if not sentence.is_plain(slot.at, sentence.clause_end(slot.at))
    )
    return _spoken_of(sentence) & frozenset().union(
        *(line.written for slot in worded for line in slot.lines)
    )
