"""What one cue does to the scope: it names a method, the optimum, or a law of the errors."""

from dataclasses import replace

from lsqproof.notation.customs import customary
from lsqproof.notation.grammar.functions import NORMAL
from lsqproof.notation.names import is_capital
from lsqproof.proof.expressions import ZERO, Apply, Entry, Expr, Noise, Symbol
from lsqproof.semantics.cues import Cue
from lsqproof.semantics.descriptions import subjects_of
from lsqproof.semantics.discourse import Line, Sentence
from lsqproof.semantics.names import Named, is_derived, is_hatted, method_of, names_in, target_of
from lsqproof.semantics.scope import (
    DENIALS,
    ERRORS,
    Binding,
    Law,
    Scope,
    Warrant,
    filed_as,
    guessed,
)

# These hold to the end of their section, and other marks until something replaces them.
LOCAL_MARKS = (
    *DENIALS,
    "complex",
    "other",
    "origin",
    "bars",
    "rounded",
    "irregular",
    "svd",
    "qr",
    "quiz",
)
_MARKS = (*LOCAL_MARKS, "true", "squares", "independent", "fixed", "intercept", "likelihood")
_ADJOINING = 2  # characters between a cue and its formula


def heard(scope: Scope, sentence: Sentence, cue: Cue) -> Scope:
    """The scope after one cue."""
    warrant, stated = Warrant(sentence.quote(cue), section=scope.section), scope.objective
    if cue.negated:
        return scope.marked("irregular", warrant) if cue.name in ("independent", "fixed") else scope
    law = scope.laws.get(ERRORS, Law(where=sentence.where))
    match cue.name:
        case "other" if (
            stated and not stated.objective.is_plain and stated.warrant.section == scope.section
        ):
            return scope  # it names the problem that was just posed
        case "other" | "constrained":
            return _with_other_method(scope).marked("other", warrant)
        case "candidate" if (name := _name_before(sentence, cue)) and is_derived(name.name):
            return _with_other_method(scope).marked("other", warrant)
        case "fixed" if _is_said_of_parameter(sentence, cue, scope):
            return scope
        case "intercept" if not sentence.is_plain(cue.start, len(sentence.text)):
            return scope
        case "true":
            return replace(scope.marked("true", warrant), fitted=None)
        # "Hermitian", or unknown words after it, would restrict the values.
        case "complex" if cue.text == cue.name and sentence.is_plain(cue.end, len(sentence.text)):
            names = names_in(*subjects_of(sentence, cue))
            return replace(scope.marked("complex", warrant), complex=scope.complex | names)
        case name if name in _MARKS:
            return scope.marked(name, warrant)
        case "optimum":
            return scope.at_optimum(
                warrant if stated else guessed(warrant, "the parameters are at the optimum ({})")
            )
        case "iterate":
            return replace(scope, fitted=None)
        case "general":
            lasting = (p for p in scope.suppositions if p.paragraph is None)
            kept = (
                p
                for p in lasting
                if p.warrant.sort == "stated" or p.relation.names.isdisjoint(scope.sequences)
            )
            return replace(scope, fitted=None, suppositions=tuple(kept), equations=(), gap=False)
        case "spherical":  # a covariance matrix that was stated before no longer holds
            laws = {
                name: replace(old, variance=None, noise=None)
                if old.where != sentence.where and _has_matrix(old)
                else old
                for name, old in scope.laws.items()
            }
            return replace(scope.marked("independent", warrant), laws=laws)
        case "its_columns":
            before = (line for slot in sentence.slots if slot.at < cue.start for line in slot.lines)
            return replace(scope, columns=scope.columns | {*map(_sequence, [*before][-1:])})
        case "depends":
            subject, variable = _name_before(sentence, cue), formula_after(sentence, cue)
            if subject and variable and not customary(subject.name, "data"):
                pairs = {(subject.name, name) for name in names_in(variable)}
                return replace(scope, dependent=scope.dependent | pairs)
        case "distributed":
            return _distributed(scope, sentence, cue)
        case "zero_mean" | "mean_value" if _is_centred(scope, sentence, cue):
            return replace(scope, laws={**scope.laws, ERRORS: replace(law, mean=ZERO)})
        case "variance" if value := formula_after(sentence, cue):
            if any(_is_centred(scope, sentence, other) for other in sentence.cues):
                return replace(scope, laws={**scope.laws, ERRORS: replace(law, variance=value)})
    return scope


def _name_before(sentence: Sentence, cue: Cue) -> Named | None:
    """The formula before the cue, if it is a name that stands alone."""
    lines = [line for slot in sentence.slots if slot.at < cue.start for line in slot.lines]
    tree = lines[-1].tree(0) if lines and not lines[-1].signs else None
    return tree if isinstance(tree, Named) else None


def _is_centred(scope: Scope, sentence: Sentence, cue: Cue) -> bool:
    """Whether the cue says that the errors have mean 0."""
    if cue.negated or cue.name != "mean_value":
        return cue.name == "zero_mean" and not cue.negated
    subject = _name_before(sentence, cue)
    erring = not subject or subject.name in scope.noises or customary(subject.name, "error")
    return erring and formula_after(sentence, cue) is ZERO


def _distributed(scope: Scope, sentence: Sentence, cue: Cue) -> Scope:
    """“The ε_i are i.i.d. N(0, σ²)”, of a name whose law follows from no other."""
    match _name_before(sentence, cue), formula_after(sentence, cue):
        case Entry(name) | Symbol(name) as subject, Apply(family, (mean, variance)):
            defined = name not in scope.noises and filed_as(subject) in scope.definitions
            computed = defined or is_derived(name) or name in scope.responses
            if family in NORMAL and not computed and mean is ZERO:
                law = Law(mean, variance, Noise(subject, mean, variance), sentence.where)
                return replace(scope, laws={**scope.laws, name: law})
    return scope


def _sequence(line: Line) -> tuple[str, Expr | None]:
    term = line.tree(0)
    return (term.name, term.indexes[0]) if isinstance(term, Entry) else ("", None)


def _has_matrix(law: Law) -> bool:
    return law.variance is not None and any(map(is_capital, law.variance.names))


def _with_other_method(scope: Scope) -> Scope:
    """A formula for an estimate may not be that of the method which is now named."""

    def doubted(binding: Binding) -> Binding:
        leaf = target_of(binding.target)
        estimate = leaf is not None and is_hatted(leaf) and not method_of(leaf.name)
        return replace(binding, warrant=guessed(binding.warrant)) if estimate else binding

    return replace(scope, definitions={k: doubted(b) for k, b in scope.definitions.items()})


def _is_said_of_parameter(sentence: Sentence, cue: Cue, scope: Scope) -> bool:
    before = [slot for slot in sentence.slots if slot.at < cue.start < sentence.clause_end(slot.at)]
    names = [line.written for slot in before[-1:] for line in slot.lines if not line.signs]
    return bool(names) and all(own and own <= scope.unknowns for own in names)


def formula_after(sentence: Sentence, cue: Cue) -> Expr | None:
    lines = (
        line
        for slot in sentence.slots
        if 0 <= slot.at - cue.end <= _ADJOINING
        for line in slot.lines
    )
    return next((line.tree(0) for line in lines if not line.signs), None)
