"""The user's objective, parameters and givens, as one problem."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lsqproof.claims.posing import Posed, pose
from lsqproof.derivation.letters import renamed
from lsqproof.derivation.objectives.labels import (
    with_labels,
    with_plain_letters,
    without_free_indexes,
    without_marks,
    without_namesakes,
)
from lsqproof.derivation.objectives.quadratic import Minimisation
from lsqproof.derivation.objectives.shapes import ShapesError, with_shapes
from lsqproof.derivation.objectives.spellings import (
    given_as_real,
    separated,
    with_plain_norms,
    with_sampled_functions,
    with_subscripts,
    with_transposes,
    with_words,
)
from lsqproof.derivation.objectives.transposing import with_unknowns_last
from lsqproof.derivation.objectives.vectors import in_matrices
from lsqproof.derivation.trees import accented, bare, is_running, with_names
from lsqproof.errors import InputError
from lsqproof.notation.customs import CUSTOMS, customary
from lsqproof.notation.editing import replaced, rewritten
from lsqproof.notation.findings import describe_clash
from lsqproof.notation.latex import latex
from lsqproof.notation.names import is_capital
from lsqproof.notation.reading import read_expression
from lsqproof.notation.shapes import guess_shape
from lsqproof.notation.spelling import latex_name
from lsqproof.notation.vocabulary import words
from lsqproof.proof.decide import decide
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Apply,
    Call,
    Declaration,
    Div,
    Entry,
    Expr,
    Given,
    Mean,
    Mul,
    Neg,
    Node,
    Noise,
    Pow,
    Relation,
    Sum,
    Symbol,
    call,
)
from lsqproof.proof.verdicts import Undecided

MOST_UNKNOWNS = 12
_PLAIN = (Symbol, Entry, Add, Neg, Mul, Div, Pow, Sum, Mean, Relation)
_FUNCTIONS = words("exp log sqrt abs sign sin cos transpose tr norm norm1 frobenius inner")
_ARRAYS = re.compile(r"\\\||Vert|\^\{?(\\top|T)|\\times")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm)\s*\{(\\?[A-Za-z]+)\}_(?=\{?\d)")
_NUMBERED = re.compile(
    r"(\\(?!log|sum|[lr]Vert)[A-Za-z]+|[A-Za-z])_(?:(?=\d)|\{(?=\d\}))(\d)(?:(?<=\{\d)\})?"
)


def read_objective(
    text: str, params: Sequence[str], givens: Sequence[str]
) -> tuple[Minimisation, list[str]]:
    """With the name of each unknown. An intercept β₀ beside the βⱼ of a vector β is one too."""
    if not params:
        raise InputError("an objective needs its parameters, such as --params a,b")
    if len(params) > MOST_UNKNOWNS:
        raise InputError(f"at most {MOST_UNKNOWNS} parameters can be written out; use a vector")
    text, conditions = separated(text)
    if not text:
        raise InputError("the objective is empty")
    text = with_subscripts(with_plain_norms(text))
    texts, letters = with_plain_letters([*params, text, *givens, *conditions], params)
    texts, aliases = without_marks(with_words(texts, params))
    short, texts = texts[: len(params)], texts[len(params) :]
    texts, sampled = with_sampled_functions(with_transposes(texts, short), short)
    (*heads, tree), stated = _read(texts)
    tree, stated = _with_functions_written_out(rewritten(tree, _of_a_vector), stated)
    tree, stated, labelled = with_labels(*_with_barred_names(tree, stated))
    entries = (n for t in (tree, *stated) for n in t.walk() if isinstance(n, Entry))
    sequences = {entry.name for entry in entries if entry.indexes[0].names}
    zeroth = all(node.low is ONE for node in tree.walk() if isinstance(node, Sum))
    tree = with_names(tree, sequences, zeroth)
    stated = [with_names(given, sequences, zeroth) for given in stated]
    unknowns = {name: _unknown(x, [tree, *stated]) for name, x in zip(params, short, strict=True)}
    if len(set(unknowns.values())) < len(params):
        raise InputError("a parameter is listed twice")
    for name, unknown in list(unknowns.items()):
        if isinstance(unknown, Symbol) and unknown.name in sequences:
            first = Symbol(f"{unknown.name}_{{0}}")
            if first in tree.walk() and first not in unknowns.values():
                unknowns = {f"{name}_0": first, **unknowns}
    problem = Minimisation(
        tree, (*unknowns.values(),), sampled=(*sampled,), aliases=(*letters, *aliases)
    )
    problem = _without_identities(without_free_indexes(_sorted(problem, stated), labelled))
    problem = without_namesakes(_without_hats(problem))
    try:
        problem = with_shapes(problem, given_as_real(texts[1:]))
    except ShapesError:
        _require_a_number(problem)  # which says more, if the givens are at fault
        raise
    problem = with_unknowns_last(in_matrices(problem))
    _require_known_parts(problem)
    _require_a_number(problem)
    names = [head.name for head in heads[:1] if isinstance(head, Symbol | Apply)]
    is_mean = names == ["E"] and len(unknowns) == 1  # as which E(w) would be read
    if names and names[0] not in problem.names and not is_mean:
        problem = replace(problem, name=names[0])
    return problem, list(unknowns)


def _read(texts: Sequence[str]) -> tuple[list[Expr], list[Given]]:
    """The sides of the objective, which is the first text, and the givens."""
    texts = [_BOLD.sub(r" \1_", text) for text in texts]
    whole, names = " ".join(texts), dict[str, str]()
    spare = (letter for letter in "BCFGJKUVZYOM" if letter not in whole)

    def stand_in(found: re.Match[str]) -> str:
        """A name with no index lets x_0, X_1 and X_2 each have a shape of its own."""
        letter, name = found[1], f"{found[1]}_{{{found[2]}}}"
        if re.search(re.escape(letter) + r"_\{?[i-lt]", whole):
            return found[0]
        label = rf"{letter}_{{\text{{number{'abcdefghij'[int(found[2])]}}}}}"
        if name not in names:
            names[name] = next(spare, label) if letter.isupper() else label
        return " " + names[name]

    posed = _posed([_NUMBERED.sub(stand_in, t) for t in texts] if _ARRAYS.search(whole) else texts)
    meanings = {read_expression(text).names: name for name, text in names.items()}

    def restored(name: str) -> str:
        return meanings.get(frozenset({name}), name)

    sides = [renamed(min(readings, key=_constant_waves).left, restored) for readings in posed.links]
    stated = [renamed(given, restored) for given in dict.fromkeys(posed.premises())]
    return sides, stated


def _constant_waves(reading: Relation) -> int:
    """`\\cos \\omega t_i` is the cosine of the product."""
    waves = (n for n in reading.walk() if isinstance(n, Call) and n.function in ("sin", "cos"))
    return sum(not is_running(wave) for wave in waves)


def _posed(texts: Sequence[str]) -> Posed:
    try:
        return pose(f"{texts[0]} = 0", texts[1:], infer=False)
    except Undecided as reason:
        # Functions of the data have their names by now, so a letter before a bracket is a factor.
        doubted = re.match(r"(\S+) may be a function", str(reason))
        if doubted and (real := rf"{doubted[1]} \in \mathbb{{R}}") not in texts:
            return _posed([*texts, real])
        raise InputError(f"the objective or a given is not understood: {reason}") from None


def _of_a_vector(node: Expr) -> Expr | None:
    """Where only A has its shape yet, the reader takes ‖Ax‖ for the norm of a matrix."""
    if isinstance(node, Call) and node.function == "spectral":
        return call("norm", rewritten(node.arguments[0], _of_a_vector))
    return None


def _with_functions_written_out(tree: Expr, stated: Sequence[Given]) -> tuple[Expr, list[Given]]:
    functions = {
        given.left.name: given
        for given in stated
        if isinstance(given, Relation) and given.sign == "=" and isinstance(given.left, Apply)
        if all(isinstance(formal, Symbol | Entry) for formal in given.left.arguments)
    }

    def written_out(node: Expr, used: tuple[str, ...] = ()) -> Expr | None:
        if not isinstance(node, Apply):
            return None
        definition = functions.get(node.name) if node.name not in used else None
        arguments = [rewritten(a, partial(written_out, used=used)) for a in node.arguments]
        if definition and len(arguments) == len(definition.left.children):
            body = rewritten(definition.right, partial(written_out, used=(*used, node.name)))
            return replaced(body, dict(zip(definition.left.children, arguments, strict=True)))
        if is_capital(node.name) and len(arguments) == 1 and isinstance(arguments[0], Add):
            return Symbol(node.name) * arguments[0]
        raise InputError(f"the function in {latex(node)} is not defined; add it as a given")

    others = (given for given in stated if given not in functions.values())
    return rewritten(tree, written_out), [rewritten(given, written_out) for given in others]


def _with_barred_names(tree: Expr, stated: Sequence[Given]) -> tuple[Expr, list[Given]]:
    """Beside a whole x, and no xᵢ, the barred x is a name of its own, such as a prior mean."""
    bars = (node for node in tree.walk() if isinstance(node, Mean))
    names: dict[Expr, Expr] = {
        bar: accented("bar", Symbol(bar.body.name))
        for bar in bars
        if isinstance(bar.body, Entry) and Symbol(bar.body.name) in tree.walk()
    }
    return replaced(tree, names), [replaced(given, names) for given in stated]


def _without_identities(problem: Minimisation) -> Minimisation:
    """Outside its sum a current I_k would be the identity of order k, and I_i never is."""
    entries = (n for n in problem.tree.walk() if isinstance(n, Entry) and n.name == "I")
    indexes = {name for entry in entries for index in entry.indexes for name in index.names}
    spare = sorted(CUSTOMS["index"] - problem.names)
    new = dict(zip(sorted(indexes - CUSTOMS["index"]), spare, strict=False))
    return renamed(problem, lambda name: new.get(name, name))


def _without_hats(problem: Minimisation) -> Minimisation:
    """The hat is kept for the solution."""
    names = (unknown.name for unknown in problem.unknowns if isinstance(unknown, Symbol))
    plain = {name: re.sub(r"^\\hat\{([^{}]*)\}", r"\1", name) for name in names}
    plain = {old: new for old, new in plain.items() if new not in problem.names}
    return renamed(problem, lambda name: plain.get(name, name))


def _unknown(name: str, trees: Sequence[Node]) -> Expr:
    leaves = {n for tree in trees for n in tree.walk() if isinstance(n, Symbol | Entry)}
    wanted = {bare(name), *([bare(latex_name(name))] if name.strip() else [])}
    found = {
        Symbol(n.name) if is_running(n) else n
        for n in leaves
        if bare(n.name) in wanted or bare(latex(n)) in wanted
    }
    exact = [node for node in found if latex(node) == name.strip()] or list(found)
    if len(exact) != 1:
        problem = "may be more than one name" if found else "is not in the objective"
        raise InputError(f"the parameter `{name}` {problem}")
    return exact[0]


def _sorted(problem: Minimisation, stated: Sequence[Given]) -> Minimisation:
    """A given is a definition to write out, a constraint, or a fact about the data."""
    waiting, tree = list(stated), problem.tree
    for given in stated:
        # An error is named by a definition, as in ε_i = y_i - a, only if the objective has it.
        errors = (name for name in given.names - tree.names if customary(name, "noise"))
        if isinstance(given, Noise) or any(errors):
            raise InputError("leave the errors out of the givens; --noise states them")
    while definition := next(
        (g for g in waiting if _defines_a_part(g, tree, problem, waiting)), None
    ):
        assert isinstance(definition, Relation)
        meaning = {definition.left: definition.right}
        tree = replaced(tree, meaning)
        defined = min(definition.left.names - {"i"}, default="")
        waiting = [replaced(g, meaning) for g in waiting if g is not definition]
        waiting = [g for g in waiting if not (isinstance(g, Declaration) and g.name == defined)]
    constraints, givens = list[Relation](), list[Given]()
    for given in waiting:
        if isinstance(given, Relation) and _varies(given, problem):
            if given.sign != "=":
                raise InputError(
                    f"{latex(given)} is no equation; only equations can be constraints"
                )
            constraints.append(given)
        else:
            givens.append(given)
    for unknown in problem.unknowns:
        if not any(
            _varies(part, replace(problem, unknowns=(unknown,))) for part in (tree, *constraints)
        ):
            raise InputError(f"the parameter `{latex(unknown)}` is not in the objective")
    return replace(problem, tree=tree, givens=tuple(givens), constraints=tuple(constraints))


def _varies(tree: Node, problem: Minimisation) -> bool:
    names = {unknown.name for unknown in problem.unknowns if isinstance(unknown, Symbol)}
    return bool(names & tree.names) or any(node in problem.unknowns for node in tree.walk())


def _defines_a_part(
    given: Given, tree: Expr, problem: Minimisation, others: Sequence[Given]
) -> bool:
    """As `e_i = y_i - a` does of the objective Σ e_i²."""
    if not (
        isinstance(given, Relation) and given.sign == "=" and isinstance(given.left, Symbol | Entry)
    ):
        return False
    is_new = given.left in tree.walk() and not _varies(given.left, problem)
    return is_new and _varies(given.right, problem) and given.left not in given.right.walk()


def _require_known_parts(problem: Minimisation) -> None:
    """Of any other, it could not be said whether it is quadratic."""
    for node in (node for tree in (problem.tree, *problem.constraints) for node in tree.walk()):
        known = isinstance(node, _PLAIN) or (isinstance(node, Call) and node.function in _FUNCTIONS)
        if not known and _varies(node, problem):
            raise InputError(
                f"{latex(node)} cannot be differentiated here; "
                "an objective is made of sums, products, norms and functions of numbers"
            )


def _require_a_number(problem: Minimisation) -> None:
    shapes = [given for given in problem.givens if isinstance(given, Declaration)]
    for claim in (Relation(problem.tree, "=", problem.tree), *problem.constraints):
        if clash := decide(claim, shapes, refute=False, steps=100_000).clash:
            raise InputError(f"the shapes do not fit: {describe_clash(clash)}")
    if guess_shape(problem.tree, problem.shapes) != (ONE, ONE):
        raise InputError("the objective must be a number, and this is a vector or a matrix")
