"""What a judged statement adds to the reader's knowledge."""

from contextlib import suppress
from dataclasses import dataclass, replace

from lsqproof.documents.judging.roles import differentiated, is_constraint
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.models import RESIDUALS, is_response, lifted
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    is_example,
    is_running,
    leaves,
    moments,
    names_in,
    target_of,
    unscaled,
)
from lsqproof.documents.meaning.outline import Fact, is_stated_moment
from lsqproof.documents.meaning.statements import DEFINING, Side, Statement
from lsqproof.documents.report import Verdict
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Call,
    Derivative,
    Entry,
    Expr,
    Identity,
    Mul,
    Noise,
    Pow,
    Relation,
    Symbol,
    call,
)
from lsqproof.proof.statement.givens import key_of
from lsqproof.proof.verdicts import Undecided


def _equal(left: Expr, side: Side) -> Fact:
    return Fact(Relation(left, "=", side.tree), side.place)


@dataclass
class Record:
    knowledge: Knowledge
    statement: Statement
    verdicts: list[Verdict]
    faulty: set[int]  # sides
    identities: set[int]  # links that always hold, and so say nothing new

    def remember(self) -> None:
        statement = self.statement
        for noise in statement.facts:
            if isinstance(noise, Noise) and base(noise.variable.name) == noise.variable.name:
                self._noise(noise)
        for link, verdict in zip(statement.links, self.verdicts, strict=True):
            for relation in link.relations()[:1] if verdict == "assumed" else ():
                self._condition(Fact(relation, link.place))
        signs = [link.sign in DEFINING for link in statement.links]
        sides = statement.sides[: [*signs, False].index(False) + 1]
        if len(sides) > 1 and sides[0].readings:
            with suppress(Undecided):
                self._equal_sides(sides)

    def _equal_sides(self, sides: list[Side]) -> None:
        first, assumed = sides[0].tree, self.verdicts[0] == "assumed"
        if self.verdicts[0] == "proved" and not self.faulty:
            self.knowledge.settled.add(self.knowledge.subject_of(first))
        if self.faulty:
            self._fault(first, sides[min(max(min(self.faulty), 1), len(sides) - 1)])
        if assumed and (objective := differentiated(self.statement)):
            self.knowledge.define(Fact(objective, sides[1].place))
        elif isinstance(first, Call) and moments(first):
            if assumed and sides[1].readings:
                self._moment(first, sides[1].tree)
        elif self._define(sides):
            return
        for k, link in enumerate(self.statement.links[: len(sides) - 1]):
            sound = k not in self.identities and all(side > k + 1 for side in self.faulty)
            if sound and link.is_read and not (link.left.extremum or link.right.extremum):
                fact = Fact(Relation(link.left.tree, "=", link.right.tree), link.place)
                if self._is_setting(fact.relation):
                    self.knowledge.settings.append(fact)
                elif (k == 0 and not has_derivative(first)) or self.verdicts[k] != "undecided":
                    self.knowledge.equations.append(fact)
                    if self._is_suspect(fact.relation, self.verdicts[k]):
                        self.knowledge.suspect.add(fact.relation)
        if isinstance(first, Derivative) and target_of(first.body) and not self.faulty:
            for side in sides[1:]:
                if side.readings and leaves(side.tree) and not has_derivative(side.tree):
                    vanishes = Relation(side.tree, "=", ZERO)
                    self.knowledge.gradients[first.variable] = Fact(vanishes, side.place)

    def _condition(self, fact: Fact) -> None:
        """Keep what holds for the rest of the document, such as `w_i > 0` or `UᵀU = I`."""
        knowledge, relation = self.knowledge, fact.relation
        left, right, subject = relation.left, relation.right, target_of(relation.left)
        if relation.sign == "=":
            if is_constraint(left, right) and not relation.names <= knowledge.kinds.tall:
                knowledge.constraints.append(fact)
        elif subject and relation.sign in (">", ">=", "succ", "succeq"):
            ordered = isinstance(subject, Entry) and names_in(right) == {subject.name}
            signed = right is ZERO and not knowledge.is_parameter(subject.name)
            if ordered or signed or subject is knowledge.size:
                knowledge.assumptions[left] = fact

    def _is_suspect(self, relation: Relation, verdict: Verdict) -> bool:
        """Whether it needs a proviso, or is unproved and looks like an identity in the data."""
        if verdict in ("proved", "conditional"):
            return verdict == "conditional"
        names = self.knowledge.reach([relation]).names - self.knowledge.size.names
        return names <= {"x", "y"} and bool(leaves(relation.left) and leaves(relation.right))

    def _is_setting(self, relation: Relation) -> bool:
        """Whether it gives a number to a name, to a word of several letters, or to a sum."""
        left, right = relation.left, relation.right
        if leaves(right) or isinstance(right, Identity):
            return is_example(relation)
        letters = left.factors if isinstance(left, Mul) else [left]
        named = all(target_of(x) and self.knowledge.kinds.of(x) == "scalar" for x in letters)
        return named or target_of(left) is not None or right not in (ZERO, ONE) or is_example(left)

    def _define(self, sides: list[Side]) -> bool:
        """Record the chain as a definition, if it is one."""
        knowledge, left, last = self.knowledge, sides[0].tree, sides[-1]
        logged = isinstance(left, Call) and left.function == "log"
        head = target_of(left.children[0] if logged else left)
        if head is None or (logged and knowledge.is_defined(head)):
            return self._name_value(left, last, self.verdicts[len(sides) - 2])
        model = knowledge.outline.stated.get(self.statement)
        if is_response(head) or head is knowledge.size or (is_running(head) and head.name in "xX"):
            return model is not None and (model.noise is not None or model.response is not left)
        if len(sides) > 2 and last.readings and not leaves(last.tree) and not self.faulty:
            knowledge.settings.append(_equal(left, last))
        body = self._body(sides)
        if body is None and not self.faulty:
            knowledge.obscure(head, sides[1].text)
        if body is None or not self._is_formula_for(head, body):
            return False
        fact = _equal(left, body)
        if logged:
            fact = Fact(Relation(left.children[0], "=", call("exp", body.tree)), body.place)
        if knowledge.is_parameter(head.name) and isinstance(head, Symbol):
            old = knowledge.values.get(base(head.name))
            if (
                old is None
                or self.verdicts[0] != "proved"
                or self._unknowns(fact) < self._unknowns(old)
            ):
                knowledge.define(fact)
            if self.verdicts[0] == "proved":
                knowledge.postulated.discard(base(head.name))
            elif old is None and self.verdicts[0] == "assumed":
                knowledge.postulated.add(base(head.name))
            return True
        if self.verdicts[0] in ("proved", "conditional"):
            return False
        knowledge.define(fact)
        if model and isinstance(head, Symbol) and isinstance(model.response, Entry):
            line = Relation(Entry(head.name, model.response.indexes), "=", lifted(body.tree))
            knowledge.define(Fact(line, body.place))
        return True

    def _name_value(self, value: Expr, last: Side, verdict: Verdict) -> bool:
        knowledge = self.knowledge
        name = target_of(last.tree) if last.readings and verdict == "assumed" else None
        if name is None or knowledge.is_defined(name) or knowledge.is_parameter(name.name):
            return False
        if name.name in knowledge.understood or (
            isinstance(value, Call) and value.function == "rank"
        ):
            return False
        knowledge.define(Fact(Relation(last.tree, "=", value), last.place))
        return True

    def _body(self, sides: list[Side]) -> Side | None:
        """The first side after the name, or a later one that is better understood."""

        def strangers(side: Side) -> int:
            names = self.knowledge.reach([side.tree]).names
            return len(set(map(base, names)) - self.knowledge.understood)

        body = None
        for number, side in enumerate(sides[1:], 1):
            if number in self.faulty and (body or self.verdicts[0] == "refuted"):
                break
            if side.readings and number not in self.faulty:
                unsettled = self.verdicts[number - 1] == "undecided"
                general = leaves(side.tree) and not is_example(unscaled(side.tree))
                if body is None or (unsettled and general and strangers(side) <= strangers(body)):
                    body = side
        return body

    def _is_formula_for(self, head: Leaf, body: Side) -> bool:
        knowledge, tree = self.knowledge, body.tree
        if body.extremum == "argmin" or is_stated_moment(head, tree):
            return False
        rows = any(is_running(x) and knowledge.kinds.of(x) != "scalar" for x in leaves(tree))
        if rows and head.name in ("X", "A"):  # the matrix of the x_i, as is taken for granted
            return False
        new = knowledge.outline.debuts[head.name] is self.statement and head.name not in "wW"
        column = is_running(head) and (new or len(head.children) > 1)  # x_{i0} = 1
        if not column and (not leaves(tree) or is_example(unscaled(tree))):
            return False
        behind = knowledge.reach([tree])
        again = behind.definitions.get(key_of(head))
        return head not in (*leaves(tree), *behind.ground) and not (again and again.place)

    def _unknowns(self, fact: Fact) -> int:
        names = names_in(fact.relation.right)
        return sum(self.knowledge.is_parameter(name) or name in RESIDUALS for name in names)

    def _fault(self, first: Expr, wrong: Side) -> None:
        """Later rows that build on a false one are not further findings."""
        knowledge, head = self.knowledge, target_of(first)
        if not wrong.readings:
            return
        if head and not knowledge.is_parameter(head.name) and not is_response(head):
            knowledge.misdefinitions[key_of(head)] = _equal(first, wrong)
        else:
            knowledge.doubted.append(_equal(ZERO if has_derivative(first) else first, wrong))

    def _noise(self, noise: Noise) -> None:
        self.knowledge.noises[noise.variable.name] = noise
        factors = noise.variance.factors if isinstance(noise.variance, Mul) else (noise.variance,)
        match [factor for factor in factors if self.knowledge.kinds.of(factor) == "matrix"]:
            case [Symbol() as covariance]:
                definite = Relation(covariance, "succ", ZERO)
                self.knowledge.assumptions[covariance] = Fact(definite, self.statement.place)

    def _moment(self, moment: Call, value: Expr) -> None:
        """`E(ε) = 0`, `Var(ε) = σ²I` and `E(εεᵀ) = σ²I` each say part of a distribution."""
        match leaves(moment):
            case [Symbol() | Entry() as error]:
                standard = Noise(error, ZERO, Symbol(r"\sigma") ** 2, normal=False)
                noise, argument = (
                    self.knowledge.noises.get(error.name, standard),
                    moment.arguments[0],
                )
                if moment.function == "E" and argument is error:
                    self._noise(replace(noise, mean=value))
                elif moment.function != "E" or isinstance(argument, Pow | Mul):
                    self._noise(replace(noise, variable=error, variance=value))
