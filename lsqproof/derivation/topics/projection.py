"""Least squares without calculus: the nearest point of a subspace."""

from lsqproof.derivation import figures
from lsqproof.derivation.document import chain
from lsqproof.derivation.topics.letters import (
    X,
    estimator,
    gram,
    identity,
    inverse,
    m,
    n,
    shaped,
    squared_norm,
    y,
)
from lsqproof.derivation.writer import Writer
from lsqproof.proof.expressions import ZERO, Relation, Symbol, call

k, v, e, H, M = map(Symbol, "kveHM")
k_hat, y_hat = Symbol(r"\hat{k}"), Symbol(r"\hat{y}")


def write() -> Writer:
    writer = Writer(X=X, y=y, k=k, n=n, m=m, H=H, M=M, e=e, fitted=y_hat, gram=gram)
    _orthogonality(writer)
    _hat_matrix(writer)
    _pythagoras(writer)
    return writer


def _orthogonality(writer: Writer) -> None:
    writer.step("The nearest point of a subspace")
    shapes = {"design": shaped(X, n, m), "outputs": shaped(y, n), "parameters": shaped(k, m)}
    writer.suppose(*shapes.values(), shaped(v, m))
    writer.say(
        "Let {design} have linearly independent columns, and let {outputs}. As {parameters} "
        "varies, the predictions {predictions} fill the column space of {X}. Least squares asks "
        "for the point of that space that is nearest to {y}. In three dimensions this is the foot "
        "of the perpendicular from a point to a plane, and we shall see that it is so in general.",
        predictions=X * k,
        **shapes,
    )
    writer.add(figures.projection())
    writer.say(
        "Every vector of the space is {Xv} for some {vector}. Its inner product with the "
        "deviations is",
        Xv=X * v,
        vector=shaped(v, m),
    )
    writer.show(chain((X * v).T * (y - X * k), v.T * (X.T * y - gram * k)))

    writer.step("The solution from orthogonality")
    writer.say(
        "This is zero for every such vector exactly when the bracket on the right is zero. These "
        "are the normal equations, found without a derivative. As the columns are independent, "
        "{gram} is invertible and they have the one solution"
    )
    writer.define(chain(k_hat, estimator))
    writer.keep("solution")
    writer.check(chain(k, k_hat), given=[Relation(X.T * (y - X * k), "=", ZERO)])
    writer.say("It splits {y} into the fitted values and the residual,")
    writer.define(chain(y_hat, X * k_hat), chain(e, y - y_hat), packed=True)
    writer.say(
        "and the residual is indeed perpendicular to each column, hence to the fitted values:"
    )
    writer.show(chain(X.T * e, ZERO), chain(y_hat.T * e, ZERO), packed=True)


def _hat_matrix(writer: Writer) -> None:
    writer.step("The hat matrix")
    writer.say("The fitted values depend linearly on {y}, through the matrix")
    writer.define(chain(H, X * inverse(gram) * X.T))
    writer.keep("hat-matrix")
    writer.say(
        "It puts the hat on {y}. It is symmetric, a second application changes nothing, and it "
        "leaves the columns of {X} where they are:"
    )
    facts = chain(H * y, y_hat), chain(H.T, H), chain(H**2, H), chain(H * X, X)
    writer.show(*facts, packed=True)
    writer.say(
        "So {H} is the orthogonal projection onto the column space. A trace does not change when "
        "its factors are rotated, so the trace of {H} counts the dimensions of that space:"
    )
    writer.show(chain(call("tr", H), call("tr", inverse(gram) * X.T * X), m))

    writer.step("The residual maker")
    writer.say("What the projection leaves behind is given by")
    writer.define(chain(M, identity - H))
    writer.say("which projects onto the directions perpendicular to the columns:")
    facts = chain(M * y, e), chain(M**2, M), chain(M * X, ZERO), chain(call("tr", M), n - m)
    writer.show(*facts, packed=True)


def _pythagoras(writer: Writer) -> None:
    writer.step("Pythagoras")
    writer.say(
        "For any {k}, the points {y}, {fitted} and {rival} form a triangle with a right angle at "
        "{fitted}, because {e} is perpendicular to the whole space:",
        rival=X * k,
    )
    within, least = y_hat - X * k, squared_norm(e)
    writer.show(
        chain(
            squared_norm(y - X * k),
            least + 2 * e.T * within + squared_norm(within),
            least + squared_norm(within),
            ">=",
            least,
        )
    )
    writer.say(
        "Equality needs {rival} to be {fitted}, so the foot of the perpendicular is the one "
        "nearest point. With the origin as the third corner, the squared length of the outputs "
        "splits into a part that the model explains and a part that it does not:",
        rival=X * k,
    )
    writer.check(chain(X * k, y_hat), given=[Relation(squared_norm(within), "=", ZERO)])
    writer.show(chain(squared_norm(y), squared_norm(y_hat) + least))
    writer.keep("pythagoras")
