"""What a judged statement adds to the reader's knowledge."""

from collections.abc import Collection
from dataclasses import replace

from lsqproof.documents.meaning.knowledge import Knowledge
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
    weight,
)
from lsqproof.documents.meaning.outline import (
    DEFINING,
    RESIDUALS,
    Fact,
    is_response,
    is_stated_moment,
    lifted,
)
from lsqproof.documents.meaning.statements import Side, Statement
from lsqproof.documents.report import Verdict
from lsqproof.notation.reading import Link
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Call,
    Derivative,
    Entry,
    Expr,
    Identity,
    Mean,
    Mul,
    Noise,
    Pow,
    Relation,
    Sum,
    Symbol,
    call,
)
from lsqproof.proof.statement.givens import key_of
from lsqproof.proof.verdicts import Undecided


def remember(
    knowledge: Knowledge,
    statement: Statement,
    verdicts: list[Verdict],
    faulty: Collection[int],
    identities: Collection[int],
) -> None:
    """`faulty` numbers the sides that are at fault, and `identities` the links that always hold."""
    for fact in statement.facts:
        if isinstance(fact, Noise) and base(fact.variable.name) == fact.variable.name:
            _note_noise(knowledge, statement, fact)
    sides, links = statement.sides, statement.links
    for link, verdict in zip(links, verdicts, strict=True):
        if verdict == "assumed" and link.left.readings and link.right.readings:
            relation = Link(link.sign, (0, 0)).relation(link.left.tree, link.right.tree)
            if relation and _is_bound(knowledge, relation):
                knowledge.assumptions[relation.left] = Fact(relation, link.place)
            elif (
                relation and is_constraint(relation) and not relation.names <= knowledge.kinds.tall
            ):
                knowledge.constraints.append(Fact(relation, link.place))
    equal = next((k for k, link in enumerate(links) if link.sign not in DEFINING), len(links))
    sides = sides[: equal + 1]
    if len(sides) < 2 or not sides[0].readings:
        return
    first = sides[0].tree
    if faulty:
        _note_fault(knowledge, sides, min(faulty))
    try:
        if isinstance(first, Call) and first.function == "rank" and verdicts[0] == "assumed":
            if sides[1].readings:
                rank = Relation(first, "=", sides[1].tree)
                knowledge.equations.append(Fact(rank, links[0].place))
            return
        if (objective := differentiated(statement)) and verdicts[0] == "assumed":
            knowledge.define(Fact(objective, links[0].place))
        elif isinstance(first, Call) and moments(first):
            if verdicts[0] == "assumed" and sides[1].readings:
                _note_moment(knowledge, statement, first, sides[1])
        elif _define(knowledge, statement, sides, verdicts, faulty):
            return
    except Undecided:
        return
    for k, link in enumerate(links[:equal]):
        if k in identities or any(side <= k + 1 for side in faulty):
            continue
        if (
            link.left.readings
            and link.right.readings
            and not (link.left.extremum or link.right.extremum)
        ):
            fact = Fact(Relation(link.left.tree, "=", link.right.tree), link.place)
            measured = (
                not leaves(link.right.tree)
                and link.right.tree not in (ZERO, ONE)
                and isinstance(link.left.tree, Sum | Mean)
            )
            if (
                measured
                or is_example(fact.relation)
                or (_is_plain(knowledge, link.left.tree) and not leaves(link.right.tree))
            ):
                knowledge.settings.append(fact)
            elif (k == 0 and not has_derivative(first)) or verdicts[k] != "undecided":
                knowledge.equations.append(fact)
    if isinstance(first, Derivative) and not has_derivative(first.body) and not faulty:
        stated = [
            s for s in sides[1:] if s.readings and leaves(s.tree) and not has_derivative(s.tree)
        ]
        if stated and target_of(first.body):
            knowledge.gradients[first.variable] = Fact(
                Relation(stated[-1].tree, "=", ZERO), stated[-1].place
            )


def _is_bound(knowledge: Knowledge, relation: Relation) -> bool:
    """Whether it bounds a name from below for the rest of the document, as `w_i > 0` does."""
    subject = target_of(relation.left)
    if subject is None or relation.sign not in (">", ">=", "succ", "succeq"):
        return False
    ordered = isinstance(subject, Entry) and names_in(relation.right) == {subject.name}
    counts = subject is knowledge.size
    return (
        counts or ordered or (relation.right is ZERO and not knowledge.is_parameter(subject.name))
    )


def is_constraint(relation: Relation) -> bool:
    """Whether it says what sort of matrix one is, as `UᵀU = I` and `Aᵀ = A` do."""
    left, right = relation.left, relation.right
    unit = isinstance(right, Identity) and isinstance(left, Mul)
    return relation.sign == "=" and (unit or left.T is right or right.T is left)


def _is_plain(knowledge: Knowledge, tree: Expr) -> bool:
    """Whether the tree is a name, or a word of several letters."""
    letters = tree.factors if isinstance(tree, Mul) else ()
    word = bool(letters) and all(
        isinstance(x, Symbol) and knowledge.kinds.of(x) == "scalar" for x in letters
    )
    return word or target_of(tree) is not None


def differentiated(statement: Statement) -> Relation | None:
    """`J = f`, where the statement starts as ∂J/∂θ = ∂f/∂θ."""
    match statement.sides:
        case [
            Side(readings=[Derivative(name, x), *_]),
            Side(readings=[Derivative(body, y), *_]),
            *_,
        ]:
            if x is y and target_of(name) is name and name.names.isdisjoint(body.names - x.names):
                return Relation(name, "=", body) if weight(body) > 5 else None
    return None


def _define(
    knowledge: Knowledge,
    statement: Statement,
    sides: list[Side],
    verdicts: list[Verdict],
    faulty: Collection[int],
) -> bool:
    """Record the chain as a definition, if it is one."""
    left = sides[0].tree
    logged = isinstance(left, Call) and left.function == "log"
    head = target_of(left.children[0] if logged else left)
    if head is None or (logged and knowledge.is_defined(head)):
        last = target_of(sides[-1].tree) if sides[-1].readings else None
        if last and verdicts[len(sides) - 2] == "assumed" and not knowledge.is_defined(last):
            if not knowledge.is_parameter(last.name) and last.name not in knowledge.understood:
                knowledge.define(Fact(Relation(sides[-1].tree, "=", left), sides[-1].place))
                return True
        return False
    if (
        is_response(head)
        or head is knowledge.size
        or (head.name in "xX" and isinstance(head, Entry))
    ):
        model = knowledge.outline.stated.get(statement)
        return model is not None and (model.noise is not None or model.response is not left)
    body = _body(knowledge, sides, verdicts, faulty)
    if len(sides) > 2 and sides[-1].readings and not leaves(sides[-1].tree) and not faulty:
        knowledge.settings.append(Fact(Relation(left, "=", sides[-1].tree), sides[-1].place))
    if body is None or body.extremum == "argmin":
        if not faulty and not any(side.readings for side in sides[1:]):
            knowledge.obscure(head, sides[1].text)
        return False
    if head.name in ("X", "A") and any(
        is_running(x) and knowledge.kinds.of(x) != "scalar" for x in leaves(body.tree)
    ):
        return True  # the matrix of the rows x_i, as is taken for granted
    if is_stated_moment(left, body.tree):
        return False
    column = isinstance(head, Entry) and len(head.indexes) > 1 and is_running(head)  # x_{i0} = 1
    if (not column and (not leaves(body.tree) or is_example(body.tree))) or _is_circular(
        knowledge, head, body
    ):
        return False
    fact = Fact(
        Relation(left.children[0], "=", call("exp", body.tree))
        if logged
        else Relation(left, "=", body.tree),
        body.place,
    )
    if knowledge.is_parameter(head.name) and isinstance(head, Symbol):
        old = knowledge.values.get(base(head.name))
        if (
            old is None
            or verdicts[0] != "proved"
            or _unknowns(knowledge, fact) < _unknowns(knowledge, old)
        ):
            knowledge.define(fact)
        return True
    if verdicts[0] in ("proved", "conditional"):
        return False
    knowledge.define(fact)
    model = knowledge.outline.stated.get(statement)
    if model and isinstance(head, Symbol) and isinstance(model.response, Entry):  # the fitted line
        line = Relation(Entry(head.name, model.response.indexes), "=", lifted(body.tree))
        knowledge.define(Fact(line, body.place))
    return True


def _body(
    knowledge: Knowledge, sides: list[Side], verdicts: list[Verdict], faulty: Collection[int]
) -> Side | None:
    """The first side after the name, or a later one that is better understood."""

    def strangers(side: Side) -> int:
        names = knowledge.reach([side.tree], {}, {}).names
        return len(set(map(base, names)) - knowledge.understood)

    body = None
    for number, side in enumerate(sides[1:], 1):
        if number in faulty and (body or verdicts[0] == "refuted"):
            break
        if side.readings and number not in faulty:
            news = (
                verdicts[number - 1] == "undecided"
                and leaves(side.tree)
                and not is_example(side.tree)
            )
            if body is None or (news and strangers(side) <= strangers(body)):
                body = side
    return body


def _is_circular(knowledge: Knowledge, head: Leaf, body: Side) -> bool:
    reach = knowledge.reach([body.tree], {}, {})
    earlier = [
        key
        for key, fact in reach.definitions.items()
        if fact.place and key in knowledge.definitions
    ]
    return head in leaves(body.tree) or key_of(head) in earlier


def _unknowns(knowledge: Knowledge, fact: Fact) -> int:
    names = names_in(fact.relation.right)
    return sum(knowledge.is_parameter(name) or name in RESIDUALS for name in names)


def _note_fault(knowledge: Knowledge, sides: list[Side], number: int) -> None:
    """Later rows that build on a false one are not further findings."""
    first, wrong = sides[0].tree, sides[min(max(number, 1), len(sides) - 1)]
    if not wrong.readings:
        return
    fact = Fact(Relation(first, "=", wrong.tree), wrong.place)
    head = target_of(first)
    if head and not knowledge.is_parameter(head.name) and not is_response(head):
        knowledge.misdefinitions[key_of(head)] = fact
    elif has_derivative(first):
        knowledge.doubted.append(replace(fact, relation=Relation(wrong.tree, "=", ZERO)))
    else:
        knowledge.doubted.append(fact)


def _note_noise(knowledge: Knowledge, statement: Statement, noise: Noise) -> None:
    knowledge.noises[noise.variable.name] = noise
    factors = noise.variance.factors if isinstance(noise.variance, Mul) else (noise.variance,)
    matrices = [factor for factor in factors if knowledge.kinds.of(factor) == "matrix"]
    if len(matrices) == 1 and isinstance(covariance := matrices[0], Symbol):
        knowledge.assumptions[covariance] = Fact(
            Relation(covariance, "succ", ZERO), statement.place
        )


def _note_moment(knowledge: Knowledge, statement: Statement, moment: Call, value: Side) -> None:
    """`E(ε) = 0`, `Var(ε) = σ²I` and `E(εεᵀ) = σ²I` each say part of a distribution."""
    (error, *others) = leaves(moment)
    if others or not isinstance(error, Symbol | Entry):
        return
    noise = knowledge.noises.get(error.name) or Noise(
        error, ZERO, Symbol(r"\sigma") ** 2, normal=False
    )
    argument = moment.arguments[0]
    if moment.function == "E" and argument is error:
        noise = replace(noise, mean=value.tree)
    elif moment.function != "E" or isinstance(argument, Pow) or argument is error * error.T:
        noise = replace(noise, variable=error, variance=value.tree)
    _note_noise(knowledge, statement, noise)
