"""What each link of a statement is meant as: a definition, a model, a condition or a claim."""

from __future__ import annotations

from typing import Literal

from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.models import RESIDUALS, is_response
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    is_example,
    leaves,
    moments,
    names_in,
    target_of,
    weight,
)
from lsqproof.documents.meaning.statements import DEFINING, Link, Statement
from lsqproof.proof.expressions import (
    ZERO,
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Identity,
    Mean,
    Mul,
    Noise,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.proof.statement.givens import key_of

# A step of a chain; a known name's new formula; an estimate; an equation of its own.
Role = Literal["step", "restatement", "estimate", "equation"]
LONG_REMARK = 14  # nodes, from which on an inline equation is more than a remark


class Roles:
    def __init__(self, knowledge: Knowledge, statement: Statement) -> None:
        self.knowledge, self.statement, self.links = knowledge, statement, statement.links
        first = statement.sides[0]
        self.head = target_of(first.tree) if first.readings else None
        self.is_slope = bool(first.readings) and has_derivative(first.tree)
        self.ends_in_zero = statement.trees[-1:] == [ZERO]
        chain, recent = statement.chain, knowledge.equations
        last, own = recent[-1].place if recent else None, chain.formula.place
        # An arrow leads to it, or it is a later row of a derivation.
        self.is_derived = chain.follows or bool(
            last and last.source is own.source and last.start >= own.start
        )

    def of(self, k: int) -> Role:
        left = self.links[k].left.tree
        logged = isinstance(left, Call) and isinstance(left.arguments[0], Apply)
        if k > 0 or self.is_slope or logged or moments(left):
            return "step"
        if self.head is None or is_response(self.head):
            return "equation"
        return "estimate" if self.knowledge.is_parameter(self.head.name) else "restatement"

    def assumption(self, k: int) -> str | None:
        """What the link lays down, if its form alone shows that it is no claim."""
        link = self.links[k]
        if k == 0 and (reason := self._opening(link)):
            return reason
        if link.sign in ("in", "sim"):
            return None if self.is_law_of_estimate() else "a distribution"
        if link.right.extremum == "argmin" and not link.left.extremum:
            return "a definition, by what it minimises"
        if not link.is_read:
            remark = k == 0 and self.head and not self.statement.chain.formula.display
            return "a remark in passing" if remark else None
        sides = link.left.tree, link.right.tree
        if link.sign in DEFINING:
            return (
                "a definition" if k == len(self.links) - 1 and self._names_its_value(link) else None
            )
        short = max(map(weight, sides)) <= 2 and names_in(*sides)
        return "a condition" if short and not self._definitions(*sides) else None

    def is_law_of_estimate(self) -> bool:
        random = any(isinstance(fact, Noise) for fact in self.statement.facts)
        return random and self.head is not None and base(self.head.name) != self.head.name

    def is_first_order_condition(self, k: int) -> bool:
        left, right = self.links[k].left.tree, self.links[k].right.tree
        return ZERO in (left, right) and (self.is_slope or has_derivative(right))

    def imposition(self, k: int) -> str | None:
        """What a link that was not proved lays down, if its form shows that."""
        link = self.links[k]
        left, right = link.left.tree, link.right.tree
        if link.sign not in DEFINING:
            return None
        if self.is_first_order_condition(k):
            return "a first-order condition"
        if len(self.links) == 1 and is_constraint(left, right) and not self.is_derived:
            return "a condition on a matrix"
        measured = any(not leaves(side) and is_example(side) for side in (left, right))
        if measured or (k == 0 and isinstance(left, Symbol) and not leaves(right)):
            return "a setting, or a value for the data"
        return None

    def is_variation(self) -> bool:
        """Whether it returns, with no working, to a matter that has been settled."""
        knowledge = self.knowledge
        again = knowledge.subject_of(self.links[0].left.tree) in knowledge.settled
        return len(self.links) == 1 and not self.is_derived and (again or knowledge.has_moved_on)

    def is_accusable(self, k: int) -> bool:
        """Whether the link is whole, and prominent enough to be taken as a claim."""
        chain, link = self.statement.chain, self.links[k]
        if chain.remarked or link.left.extremum == "argmin" or link.sign != "=":
            return False
        nodes = {*link.left.tree.walk(), *link.right.tree.walk()}
        if any(isinstance(node, Mean) and node.T in nodes for node in nodes):
            return False  # ȳ stands for a vector of means
        long = weight(link.left.tree) + weight(link.right.tree) + 1 >= LONG_REMARK
        remark = chain.aside and self.of(k) != "estimate"
        return (chain.formula.display and not remark) or k > 0 or self.is_slope or long

    def _definitions(self, *trees: Expr) -> list[bool]:
        """For each definition behind the trees, whether it is a convention."""
        found = self.knowledge.reach(trees).definitions
        return [fact.place is None for fact in found.values()]

    def _opening(self, link: Link) -> str | None:
        knowledge, head = self.knowledge, self.head
        restated = head is not None and knowledge.is_defined(head) and not is_response(head)
        if self.statement in knowledge.outline.stated and not restated:
            return "a model" if head is None or is_response(head) else "a definition"
        if link.sign not in DEFINING:
            return None
        if head is not None and self._is_new(head, link):
            return "a definition"
        if not link.is_read:
            return None
        left, right = link.left.tree, link.right.tree
        if _is_update(left, right):
            return "an assignment"
        if isinstance(left, Call) and left.function == "rank" and target_of(right):
            return "a condition"
        objective = differentiated(self.statement)
        if objective and not self._definitions(objective.left):
            return "a definition of what is differentiated"
        errors = RESIDUALS | knowledge.noises.keys() - {"y", "Y"}
        stated = moments(left) and not moments(right) and names_in(left) <= errors
        if stated and not any(map(knowledge.is_defined, leaves(left))):
            return "an assumption about the errors"
        return None

    def _is_new(self, head: Leaf, link: Link) -> bool:
        knowledge = self.knowledge
        right = link.right.readings[:1]
        if link.sign == ":=":
            return True
        recurs = any(knowledge.is_parameter(head.name) or head.name in t.names for t in right)
        if isinstance(head, Symbol) and recurs:
            return False
        if history := knowledge.definitions.get(key_of(head)):
            old = history[-1].relation.left
            called = isinstance(old, Apply) and isinstance(head, Apply)
            return called and len(old.children) != len(head.children)
        if key_of(head) not in (found := knowledge.reach([head]).definitions):
            # A vector is not new if its entries are defined, nor they if it is.
            return found.keys().isdisjoint(knowledge.definitions)
        # `TSS = ESS + RSS` is a theorem about three customary names.
        in_names = [
            t for t in right if not any(isinstance(n, Sum | Entry | Call) for n in t.walk())
        ]
        theorem = any(knowledge.is_customary(leaf) for tree in in_names for leaf in leaves(tree))
        return not (
            theorem and knowledge.is_customary(head) and knowledge.kinds.of(head) == "scalar"
        )

    def _names_its_value(self, link: Link) -> bool:
        """Whether the chain ends in a new name."""
        knowledge, left, last = self.knowledge, link.left.tree, target_of(link.right.tree)
        if last is None or isinstance(last, Entry) or self.is_slope or moments(left):
            return False
        counted = isinstance(left, Call) and left.function in ("tr", "rank")
        taken = knowledge.understood | names_in(*self.statement.trees[:-1])
        known = (
            knowledge.is_parameter(last.name) or knowledge.is_defined(last) or last.name in taken
        )
        return weight(left) > 3 and not (counted or known or any(self._definitions(last)))


def _is_update(name: Expr, value: Expr) -> bool:
    """`w = w - η g`, or `x = (x - μ) / s`."""
    value = value.numerator if isinstance(value, Div) else value
    return isinstance(name, Symbol) and isinstance(value, Add) and value.terms[0] is name


def is_constraint(left: Expr, right: Expr) -> bool:
    """Whether an equation says what sort of matrix one is, as `UᵀU = I` and `Aᵀ = A` do."""
    unit = isinstance(right, Identity) and isinstance(left, Mul)
    return unit or left.T is right or right.T is left


def differentiated(statement: Statement) -> Relation | None:
    """`J = f`, where the statement starts as ∂J/∂θ = ∂f/∂θ."""
    match [side.readings[:1] for side in statement.sides[:2]]:
        case [[Derivative(name, x)], [Derivative(body, y)]] if x is y and weight(body) > 5:
            if target_of(name) is name and name.names.isdisjoint(body.names - x.names):
                return Relation(name, "=", body)
    return None
