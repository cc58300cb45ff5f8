"""What people write around and inside an objective, put as the reader of claims takes it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lsqproof.derivation.trees import bare
from lsqproof.notation.customs import customary
from lsqproof.notation.latex import latex
from lsqproof.notation.reading import read_expression
from lsqproof.notation.tokens import ReadError
from lsqproof.notation.vocabulary import GREEK
from lsqproof.proof.expressions import Add, Entry, Expr, Symbol

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SCRIPT = rf"(?:{_GROUP}|\\[A-Za-z]+(?:\{{\\?\w+\}})?|\w)"
_SPACE = r"(?:[\s~]|\\q?quad|\\[ ,;:!])"
_FONT = r"\\(?:operatorname\*?|mathop|mathrm|text(?:rm|bf)?|mbox)"


def _worded(words: str) -> str:
    """Bare, as a command, or in any font."""
    plain = rf"\\?(?:{words})(?![a-z])"
    return rf"(?:{_FONT}\{{\s*(?:{_FONT}\{{)?{plain}[\s:]*\}}+|(?<![A-Za-z]){plain})"


_ARG = rf"(?:{_worded('arg')}|arg){_SPACE}*"
_MIN = rf"(?:{_ARG})?" + _worded(rf"(?:arg{_SPACE}*)?\\?min(?:imi[sz]e)?")
_MINIMUM = re.compile(
    rf"(?:{_ARG})?\\underset(?P<under>{_GROUP})\s*\{{\s*{_MIN}\s*\}}"
    rf"|{_MIN}(?:\\limits)?(?:_(?P<below>{_SCRIPT}))?"
)
_TENDS = re.compile(rf"(?:\\to|\\(?:long)?[Rr]ightarrow|=|→){_SPACE}*$")
_SUCH_THAT = r"subject\\? to|such that|s\.\s?t\.|where|with|при условии|где|其中"
_CONDITIONS = re.compile(rf"(?:{_SPACE}|,)*{_worded(_SUCH_THAT)}")
_AND = re.compile(rf"(?:{_SPACE}|,)*{_FONT}\{{\s*(?:and|и)\s*\}}")
_EDGES = re.compile(rf"^(?:{_SPACE}|[$:]|\\[\[(])+|(?:{_SPACE}|(?<!\\right)[$.,;]|\\[\])])+$")
_BARS = r"(?:\\(?:left|right|[Bb]igg?[lr]?))?(?:\\\||\\[lr]?Vert|\|\||‖)"
_NORM = re.compile(
    rf"{_BARS}(?P<inside>.*?){_BARS}"
    rf"(?:_(?P<before>{_SCRIPT})\^\{{?2\}}?|\^\{{?2\}}?_(?P<after>{_SCRIPT}))?"
)
_NO_WEIGHT = re.compile(r"[\dF]|ell\^?\d|infty|(?:text|rm)?(?:F|Fro)")
_CALL = re.compile(
    r"(?<![\\^_A-Za-z])(?:\\(?:mathbf|boldsymbol|bm|vec)\s*\{(?P<bold>\\?[A-Za-z]+)\}"
    rf"|(?P<letter>\\[A-Za-z]+|[A-Za-z]))(?:_(?P<label>{_SCRIPT}))?\s*(?:\\left|\\!)*\("
)


@dataclass(frozen=True)
class Sampled:
    """A function of the data alone, whose values are data with this name."""

    function: Expr
    arguments: tuple[Expr, ...]
    name: Expr


def separated(text: str) -> tuple[str, list[str]]:
    """The objective without its `min`, and the conditions that were written beside it."""
    text, *conditions = _CONDITIONS.split(_EDGES.sub("", text))
    conditions = [part for each in conditions for part in _AND.split(each)]
    if found := _MINIMUM.search(text):
        before, after = text[: found.start()], text[found.end() :]
        if _TENDS.search(before) and not _EDGES.sub("", after):
            text = _TENDS.sub("", before)
        elif not before.strip() or re.search(r"(=|\\in)\W*$", before):
            text = after
        variables = found["under"] or found["below"] or ""
        conditions += [variables[1:-1]] * (r"\in" in variables or "=" in variables)
    return _EDGES.sub("", text), [_EDGES.sub("", condition) for condition in conditions]


def given_as_real(givens: Sequence[str]) -> set[str]:
    """The bare names of `a, b \\in R`."""
    found = (re.fullmatch(r"(.*)\\in\s*(\\mathbb\s*)?\{?R\}?\s*", given) for given in givens)
    return {bare(name) for each in found if each for name in each[1].split(",")}


def with_plain_norms(text: str) -> str:
    """`\\|u\\|_W^2` is uᵀWu."""

    def spelled(norm: re.Match[str]) -> str:
        weight = norm["before"] or norm["after"]
        if not weight or _NO_WEIGHT.fullmatch(bare(weight)):
            return norm[0]
        return rf" ({norm['inside']})^\top ({weight}) ({norm['inside']}) "

    return _NORM.sub(spelled, text)


def with_transposes(texts: Sequence[str], params: Collection[str]) -> list[str]:
    """A prime on a parameter or on a bracket shows that primes transpose."""
    primed = re.findall(r"(\\[A-Za-z]+|[A-Za-z)])\}*\s*'", " ".join(texts))
    if {")", *map(bare, params)}.isdisjoint(map(bare, primed)):
        return list(texts)
    return [text.replace("'", r"^{\top}") for text in texts]


def with_words(texts: Sequence[str], params: Collection[str]) -> list[str]:
    """A parameter in `\\text` is a name, and no comment."""
    words = "|".join(re.escape(bare(name)) for name in params if name.strip().startswith(r"\text"))
    return [re.sub(rf"\\text(?=\{{(?:{words})\}})", r"\\mathrm", text) for text in texts]


def with_subscripts(text: str) -> str:
    """`x[n - 1]` is an entry of x, as in signal processing."""
    if not (counters := "".join(re.findall(r"\\sum(?:\\limits)?_\{?\s*([a-z])", text))):
        return text
    index = rf"[{counters}]\s*(?:[+-]\s*\w\s*)?"
    return re.sub(rf"(?<![\\A-Za-z])([A-Za-z])\[\s*({index})\]", r"\1_{\2}", text)


def with_sampled_functions(
    texts: Sequence[str], params: Collection[str]
) -> tuple[list[str], list[Sampled]]:
    """`φ_j(x_i)` becomes `φ_{i,j}`, unless one of the texts defines φ or it is a parameter."""
    heads = (_CALL.match(text.strip()) for text in texts if "=" in text)
    known = {*map(bare, params), *(bare(head["bold"] or head["letter"]) for head in heads if head)}
    calls = {call for text in texts for call in _calls(text, known)}
    rest = " ".join(texts)
    for written, *_ in calls:
        rest = rest.replace(written, " ")
    spare = (letter for letter in "uvzgfqr" if not re.search(rf"(?<![\\a-z]){letter}", rest))
    sampled: dict[str, Sampled] = {}
    for written, letter, label, index, arguments in sorted(calls, key=lambda call: call[0]):
        function = Symbol(letter + f"_{{{label}}}" * bool(label))
        rivals = (s.function is function and s.arguments != arguments for s in sampled.values())
        if any(rivals) or re.search(rf"(?<![\\A-Za-z]){re.escape(letter)}(?![a-z])", rest):
            letter = next(spare, letter)
        name = f"{letter}_{{{index}{f',{label}' * bool(label)}}}"
        sampled[name] = Sampled(function, arguments, read_expression(name))
        texts = [text.replace(written, f" {name} ") for text in texts]
    return list(texts), list(sampled.values())


def _calls(text: str, known: set[str]) -> Iterator[tuple[str, str, str, str, tuple[Expr, ...]]]:
    for call in _CALL.finditer(text):
        letter, label = call["bold"] or call["letter"], (call["label"] or "").strip("{}")
        if (letter[1:] and letter not in GREEK) or {bare(letter), bare(letter + label)} & known:
            continue
        depth, end = 1, call.end()
        while depth and end < len(text):
            depth, end = depth + (text[end] == "(") - (text[end] == ")"), end + 1
        with suppress(ReadError):
            inside = text[call.end() : end - 1].removesuffix(r"\right")
            arguments = tuple(map(read_expression, re.split(r"(?<!\\),(?![^{]*\})", inside)))
            leaves = [n for a in arguments for n in a.walk() if isinstance(n, Symbol | Entry)]
            places = (i for leaf in leaves for i in leaf.children)
            indexes = {name for place in places for name in place.names}
            names = {bare(text) for leaf in leaves for text in (leaf.name, latex(leaf))}
            # Around a sum the bracket is needed, so that the letter may as well be a factor.
            called = (
                not isinstance(arguments[0], Add) or customary(letter, "family") or letter == "K"
            )
            if called and len(indexes) == 1 and label not in indexes and not names & known:
                yield text[call.start() : end], letter, label, min(indexes), arguments
