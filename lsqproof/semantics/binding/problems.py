"""A line that poses a problem: an objective, an `argmin`, or a derivative set to zero."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lsqproof.notation.nodes import UNSTATED, Extremum
from lsqproof.proof.expressions import ZERO, Apply, At, Derivative, Expr, Relation, Symbol
from lsqproof.semantics.binding.binder import Binder
from lsqproof.semantics.binding.modelling import add_model
from lsqproof.semantics.binding.roles import Intent
from lsqproof.semantics.discourse import EQUALS, Line, Sentence
from lsqproof.semantics.models import Objective, objective_in, residuals
from lsqproof.semantics.names import (
    base,
    derivatives,
    is_derived,
    is_hatted,
    is_running,
    leaves,
    moments,
    names_in,
    renamed,
    target_of,
    untransposed,
    variables_of,
)
from lsqproof.semantics.scope import Criterion, Scope, Warrant, filed_as, guessed, without


def is_first_order(binder: Binder) -> bool:
    """Whether a sign of this line that has 0 on one side sets a first derivative to zero."""
    slopes = (slope for slope in _slopes(binder.line) if not derivatives(slope.body))
    if binder.imposed or binder.claimed or (slope := next(slopes, None)) is None:
        return False
    body = binder.unfolding()(slope.body)
    unknown = any(
        isinstance(x, Apply) or is_derived(x.name) or (x is body and binder.is_new(x))
        for x in leaves(body)
    )
    return (
        unknown
        or slope.variable is UNSTATED
        or not binder.ground(slope.variable).isdisjoint(binder.ground(body))
    )


def spells_first_order(binder: Binder, relation: Relation) -> bool:
    """Whether it sets to zero what a first derivative was found to be."""
    slope = next((side for side in relation.children if side is not ZERO), ZERO)
    return ZERO in relation.children and slope in binder.scope.slopes


def stands_for_optimum(binder: Binder, relation: Relation) -> bool:
    """Whether it is the first equation for an optimum whose objective we do not have."""
    scope, fitted = binder.scope, binder.scope.fitted
    spelled = any(not derivatives(premise.relation) for premise in scope.equations)
    just_imposed = fitted is not None and fitted in (premise.warrant for premise in scope.equations)
    if (
        spelled
        or scope.problem(relation.names)
        or not ("optimum" in binder.wording.cues or just_imposed)
    ):
        return False
    usable = any(
        binder.binding(side)
        for p in scope.equations
        for side in p.relation.children
        if isinstance(side, Derivative)
    )
    return not usable and binder.ground(relation.left) != binder.ground(relation.right)


def note_slope(binder: Binder) -> None:
    head, *rest = binder.line.trees or [ZERO]
    if (
        isinstance(head, Derivative)
        and not derivatives(head.body)
        and set(binder.line.signs) <= set(EQUALS)
    ):
        warrants = {
            tree: binder.warrant("the derivative", k) for k, tree in enumerate(rest) if leaves(tree)
        }
        binder.change(slopes={**binder.scope.slopes, **warrants})


def _slopes(line: Line) -> Iterator[Derivative]:
    for tree in line.trees:
        while isinstance(tree, At) or untransposed(tree) is not tree:
            tree = tree.children[0]
        if isinstance(tree, Derivative):
            yield tree


def impose(binder: Binder, k: int) -> Intent:
    """From here on, plain parameters are at the optimum."""
    binder.imposed = True
    line, warrant = binder.line, binder.warrant("the condition")
    for slope in islice(_slopes(line), 1):
        whole = replace(binder.unfolding(), frozen=slope.variable.names)(slope)
        if isinstance(whole, Derivative):
            variables = () if whole.variable is UNSTATED else (whole.variable,)
            _pose(binder, whole.body, variables, warrant, partial=True)
    left, right = line.tree(k), line.tree(k + 1)
    if left and right:
        found = binder.scope.slopes.get(right if left is ZERO else left)
        claim = (line, k - 1) if k else found.claim if found else None
        binder.step(Relation(left, "=", right), replace(warrant, claim=claim))
    binder.scope = binder.scope.at_optimum(warrant, _stationary(binder))
    return "imposed"


def _stationary(binder: Binder) -> frozenset[str]:
    """The variables whose derivatives are zero once this line is imposed; none stands for all."""
    scope, own = binder.scope, frozenset(map(base, variables_of(*binder.line.trees)))
    said = scope.fitted and scope.fitted.sort == "stated"
    if not own or (said and not scope.stationary):
        return frozenset()
    return own | scope.stationary if scope.fitted else own


def note_objective(binder: Binder) -> None:
    """If the line defines a sum of squares, or says what is minimised."""
    line, scope, trees = binder.line, binder.scope, binder.line.trees
    if binder.imposed or not trees or derivatives(trees[0]) or moments(trees[0]):
        return
    head, asked = trees[0], "minimise" in binder.wording.cues or line.minimised
    if best := next((tree for tree in trees if isinstance(tree, Extremum)), None):
        if not target_of(head):
            pose_extremum(binder, best, None)
        return
    definition = scope.definitions.get(filed_as(head)) if target_of(head) else None
    if (definition and definition.warrant.line == line) or (asked and not line.signs):
        variables = head.arguments if isinstance(head, Apply) else ()
        warrant = binder.warrant("the problem")
        if not (asked or "squares" in scope.marks or "likelihood" in scope.marks):
            warrant = replace(warrant, text=f"the estimates solve {warrant.text}", sort="custom")
        _pose(binder, binder.unfolding()(head), variables, warrant, asked=asked)


def pose_extremum(binder: Binder, best: Extremum, name: Expr | None) -> None:
    """In `β̂ = argmin_b Q(b)` the variable b stands for β."""
    tree, variables = binder.unfolding()(best.body), best.variables
    if (
        isinstance(name, Symbol)
        and is_hatted(name)
        and base(name.name) not in tree.names
        and best.is_argument
        and len(variables) == 1
    ):
        names = dict.fromkeys(names_in(*variables), base(name.name))
        tree, variables = renamed(tree, names), (renamed(variables[0], names),)
    _pose(binder, tree, variables, binder.warrant("the problem"))
    if best.constrained:
        binder.mark("other", "the constraint")


def _pose(
    binder: Binder,
    tree: Expr,
    variables: tuple[Expr, ...],
    warrant: Warrant,
    partial: bool = False,
    asked: bool = True,
) -> None:
    """With `partial`, the variables may be only some of the unknowns."""
    scope = binder.scope
    old = scope.objective.objective if scope.objective else None
    if old and partial and old.tree is tree:  # one more of its derivatives is zero
        variables = (*old.variables, *variables)
    new = objective_in(tree, variables, partial, binder.model_in(tree))
    if new is None or not (new.model or partial or (asked and any(map(is_running, leaves(tree))))):
        model = scope.model()
        if (
            asked
            and not partial
            and any(residuals(tree))
            and model
            and model.unknowns & names_in(tree)
        ):
            binder.scope = scope.marked("other", warrant)  # a problem that was not understood
    elif old and partial and old.tree.names == new.tree.names and new.unknowns <= old.unknowns:
        binder.change(objective=Criterion(old, replace(warrant, section=scope.section)))
    elif not _is_only_evaluated(scope, new, tree, asked):
        if not partial and _may_be_confined(binder.sentence, binder.line, new):
            warrant = guessed(warrant, "the words set no constraint on {}")
        _adopt(binder, Criterion(new, warrant), old, partial)
        if any(_is_bound(line, new) for line in binder.sentence.lines):
            binder.mark("other", "the bound")


def _may_be_confined(sentence: Sentence, posed: Line, objective: Objective) -> bool:
    """As by “over sparse vectors” or “on the set C”, and not by “over all x”."""
    own = next((slot.at for slot in sentence.slots if posed in slot.lines), 0)
    qualities = [
        cue.start
        for cue in sentence.cues
        if cue.group == "property" or cue.name == "special" or cue.negated
    ]
    for cue in (cue for cue in sentence.cues if cue.name == "domain" and cue.start <= own + 2):
        end = sentence.clause_end(cue.start)
        lines = (x for slot in sentence.slots if cue.start <= slot.at < end for x in slot.lines)
        sets = (line.tree(0) for line in lines if not line.signs)
        named = any(isinstance(x, Symbol) and x.name not in objective.tree.names for x in sets)
        if named or any(cue.start < at < end for at in (*sentence.strange, *qualities)):
            return True
    return False


def _is_bound(line: Line, objective: Objective) -> bool:
    """Whether it is an inequality in the unknowns, and in none of the data."""
    ordered = bool(line.signs) and set(line.signs) <= {"<", "<=", ">", ">="}
    called = any(isinstance(x, Apply) for tree in line.trees for x in leaves(tree))
    unknowns = objective.model.unknowns if objective.model else objective.unknowns
    own = names_in(*line.trees) & names_in(objective.tree)
    return ordered and not called and bool(own) and own <= unknowns


def _is_only_evaluated(scope: Scope, new: Objective, written: Expr, asked: bool) -> bool:
    """Whether it is a sum of squares of the problem in hand, and no new problem."""
    at_estimates = new.tree.names != written.names
    if (
        not asked
        and (scope.objective or scope.models)
        and (at_estimates or ("other" in scope.marks and new.is_plain))
    ):
        return True
    old = scope.objective.objective if scope.objective else None
    if old and not asked and new.tree.names <= old.tree.names - old.unknowns:
        return True  # a sum of its data and constants
    if (
        old
        and new.unknowns > old.unknowns
        and any(gap in new.tree.walk() for gap in residuals(old.tree))
    ):
        return True
    return new.model is not None and any(m.is_missigned(new.model) for m in scope.models)


def _adopt(binder: Binder, problem: Criterion, old: Objective | None, partial: bool) -> None:
    new = problem.objective
    if new.model and not any(model.is_written_as(new.model) for model in binder.scope.models):
        add_model(binder, new.model)
    scope = binder.scope
    if old:
        same = scope.objective is not None and (
            (old.is_plain and new.is_plain) or old.tree.names == new.tree.names
        )
    else:
        same = new.is_plain and "other" not in scope.marks
    if not same:
        scope = scope.superseded(new.unknowns)
    if not (same or partial):
        fitted = scope.fitted if "optimum" in binder.wording.cues else None
        scope = replace(scope, fitted=fitted, equations=(), gap=False)
    binder.scope = replace(
        scope, objective=problem, marks=without(scope.marks, ["other", "origin"])
    )
