"""Subscripts and marks that are part of a name, as in H_k or x̂_{k|k−1}."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from lsqproof.derivation.letters import renamed
from lsqproof.derivation.objectives.quadratic import Minimisation
from lsqproof.derivation.trees import Alphabet, is_running
from lsqproof.notation.editing import replaced
from lsqproof.notation.latex import latex
from lsqproof.notation.vocabulary import GREEK
from lsqproof.proof.expressions import (
    Declaration,
    Entry,
    Expr,
    Given,
    Mean,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.semantics.names import base

Alias = tuple[Symbol, Symbol]  # our name, and the user's

_LETTER = "|".join([*(rf"{re.escape(letter)}(?![A-Za-z])" for letter in GREEK), "[A-Za-z]"])
_STEP = r"[\w\s+-]+"
_MARKED = re.compile(
    rf"(?:\\(?:hat|tilde|bar)\s*(?P<open>\{{)?|(?<![\\A-Za-z]))(?P<letter>{_LETTER})(?(open)\}})"
    rf"(?:_\{{{_STEP}(?:\||\\mid){_STEP}\}}|(?:_(?:\w|\{{{_STEP}\}}))?\^(?:-(?!\w)|\{{-\}}))"
)
_WORD = r"\\(?:mathrm|text[a-z]*|operatorname)\{[^{}]*\}"
_DRESSED = (
    r"(?P<mark>\\(?:d?dot|bar|overline|delta))(?![A-Za-z])\s*"
    rf"(?P<open>\{{)?(?P<letter>{_LETTER})(?(open)\}})"
)


def _unused(letter: str, texts: Collection[str]) -> str:
    names = (f"{letter}_{{{number}}}" for number in count())
    plain = re.sub("[{}]", "", " ".join(texts))
    return next(name for name in names if re.sub("[{}]", "", name) not in plain)


def without_marks(texts: Sequence[str]) -> tuple[list[str], list[Alias]]:
    """The priors of a filter, x̂_{k|k−1} and P_k⁻, become x₀ and P₀."""
    names: dict[str, Alias] = {}

    def short(found: re.Match[str]) -> str:
        if (key := _tight(found[0])) not in names:
            taken = [*texts, *(new.name for new, _ in names.values())]
            names[key] = Symbol(_unused(found["letter"], taken)), Symbol(found[0])
        return names[key][0].name

    return [_MARKED.sub(short, text) for text in texts], list(names.values())


def with_plain_letters(
    texts: Sequence[str], params: Collection[str]
) -> tuple[list[str], list[Alias]]:
    """A letter of its own for each q̇, and for a parameter such as δx, x̄ or I."""
    # Beside a parameter I₀, a plain I is the identity or a current.
    label = "" if "I" in map(str.strip, params) else r"_(?:\d|\{\d\})"
    pattern = re.compile(rf"{_WORD}|{_DRESSED}|(?<![\\A-Za-z])I{label}")
    listed = {_tight(x[0]) for name in params if (x := pattern.match(name.strip()))}
    used, names = {*re.findall(r"\\[A-Za-z]+|.", " ".join(texts)), "I"}, dict[str, Alias]()

    def plain(found: re.Match[str]) -> str:
        key, mark = _tight(found[0]), found["mark"]
        if re.match(_WORD, found[0]) or not (key in listed or mark in (r"\dot", r"\ddot")):
            return found[0]
        if key not in names:
            used.add(letter := Alphabet(used).fresh("v u w z" if mark else "K M"))
            written = f"{mark}{{{found['letter']}}}" if mark else found[0]
            names[key] = Symbol(letter), Symbol(written)
        return f" {names[key][0].name} "

    return [pattern.sub(plain, text).replace(" _", "_") for text in texts], list(names.values())


def _tight(text: str) -> str:
    return re.sub(r"[{}\s]", "", text).replace(r"\overline", r"\bar")


def with_labels(
    tree: Expr, stated: Sequence[Given]
) -> tuple[Expr, list[Given], dict[Symbol, Entry]]:
    """A subscript over which nothing is summed is part of a name. With what each name was."""
    nodes = [node for each in (tree, *stated) for node in each.walk()]
    counters = {node.index for node in nodes if isinstance(node, Sum | Mean | Vector)}
    entries: dict[Symbol, Entry] = {}
    labelled: dict[str, list[str]] = {}  # by the name that a declaration of them has
    for entry in dict.fromkeys(n for n in nodes if isinstance(n, Entry) and is_running(n)):
        free = all(counters.isdisjoint(index.names) for index in entry.indexes)
        if free and entry in tree.walk():
            name = f"{entry.name}_{{{','.join(map(latex, entry.indexes))}}}"
            entries[Symbol(name)] = entry
            labelled.setdefault(f"{entry.name}_", []).append(name)
    names: dict[Expr, Expr] = {entry: name for name, entry in entries.items()}
    givens: list[Given] = []
    for given in stated:
        if isinstance(given, Declaration):
            givens += (replace(given, name=name) for name in labelled.get(given.name, [given.name]))
        else:
            givens.append(replaced(given, names))
    return replaced(tree, names), givens, entries


def without_namesakes(problem: Minimisation) -> Minimisation:
    """Beside the data vᵢ, an unknown v_pec would read as an estimate of them."""
    alphabet = Alphabet(problem.names)
    names = (unknown.name for unknown in problem.unknowns if isinstance(unknown, Symbol))
    new = {x: alphabet.fresh("u w z") for x in names if base(x) in problem.names - {x}}
    return _with_aliases(problem, new)


def without_free_indexes(problem: Minimisation, entries: dict[Symbol, Entry]) -> Minimisation:
    """H_k would read as one of many, and becomes H. The m of W_m stays, if m is in use."""
    new, used = dict[str, str](), problem.names
    for name, entry in entries.items():
        if name.name in used and not all(index.names <= used for index in entry.indexes):
            taken = {*used, *new.values(), "I"}
            new[name.name] = _unused(entry.name, taken) if entry.name in taken else entry.name
    return _with_aliases(problem, new)


def _with_aliases(problem: Minimisation, new: dict[str, str]) -> Minimisation:
    aliases = ((Symbol(ours), Symbol(theirs)) for theirs, ours in new.items())
    problem = renamed(problem, lambda name: new.get(name, name))
    return replace(problem, aliases=(*problem.aliases, *aliases))
