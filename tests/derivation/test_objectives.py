"""Objectives: the closed forms against NumPy and SymPy, and what is refused."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

import lsqproof
from lsqproof import InputError, derive
from lsqproof.proof.evaluation import evaluate

LINEAR = [r"X \in R^{n \times p}", r"y \in R^n", r"b \in R^p"]
_SOURCE = np.random.default_rng(0)
X, L, Z, C = (_SOURCE.integers(-4, 5, shape) for shape in ((6, 3), (2, 3), (6, 2), (1, 3)))
y, d, W = _SOURCE.integers(-4, 5, 6), np.array([2]), np.diag([1, 2, 3, 1, 2, 5])
VALUES = {"n": 6, "p": 3, "k": 2, "q": 1, r"\mu": 4}
VALUES |= {
    name: array.tolist() for name, array in zip("XLZCydW", (X, L, Z, C, y, d, W), strict=True)
}


def lstsq(A, c):
    return np.linalg.lstsq(A, c)[0]


def constrained():
    free = np.linalg.svd(C)[2][1:].T
    start = lstsq(C, d)
    return start + free @ lstsq(X @ free, y - X @ start)


MATRICES = {
    r"\|X b - y\|^2 + \mu \|L b\|^2": (
        [r"L \in R^{k \times p}"],
        lstsq(np.vstack([X, 2 * L]), [*y, 0, 0]),
    ),
    r"(y - X b)^T W^{-1} (y - X b)": (
        [r"W \in R^{n \times n}", r"W \succ 0"],
        lstsq(np.linalg.inv(W**0.5) @ X, np.linalg.inv(W**0.5) @ y),
    ),
    r"\min_b \|y - X b\|^2 \text{ subject to } C b = d": (
        [r"C \in R^{q \times p}", r"d \in R^q"],
        constrained(),
    ),
    r"\sum_{i=1}^n (y_i - x_i^T b)^2 + \mu \sum_{j=1}^p b_j^2": (
        [],
        lstsq(np.vstack([X, 2 * np.eye(3)]), [*y, 0, 0, 0]),
    ),
    r"\|y - X b\|_W^2": ([], lstsq(W**0.5 @ X, W**0.5 @ y)),
    r"\frac{1}{2} b^T X^T X b - y^T X b": ([], lstsq(X, y)),
}


def strict(derivation):
    claims = lsqproof.check_text(derivation.markdown(), "markdown").claims
    return [(c.text, c.reason) for c in claims if c.verdict in ("refuted", "suspect", "undecided")]


@pytest.mark.parametrize("objective", MATRICES)
def test_objectives_in_matrices_agree_with_numpy(objective):
    givens, expected = MATRICES[objective]
    derivation = derive(objective=objective, params="b", given=LINEAR + givens, crosscheck=False)
    found = evaluate(derivation.in_sums["b"], VALUES, derivation.shapes)
    assert np.array(found, float).ravel() == pytest.approx(expected)
    assert derivation.findings == strict(derivation) == []
    assert derivation.solution["b"].shape == (sympy.Symbol("p"), 1)


@pytest.mark.parametrize(
    ("objective", "params", "given"),
    [
        (r"\sum_i (y_i - a - b x_i)^2 + \mu (b - 1)^2", "a,b", []),
        (r"J(a, b) = \frac{1}{2n} \sum_i (a + b (x_i - \bar{x}) - y_i)^2", "a,b", []),
        (r"\sum_i e_i^2", "a,b", ["e_i = y_i - a - b x_i", "a + 2 b = 1"]),
    ],
)
def test_objectives_in_sums_agree_with_sympy(objective, params, given):
    data = {"x": [0, 1, 3, 4], "y": [1, 2, 2, 6]}
    given = [*given, *[r"\mu = 3"] * objective.count("mu")]
    derivation = derive(objective=objective, params=params, given=given, data=data, detail="full")
    a, b, multiplier = sympy.symbols("a b m")
    shift = 2 * ("bar" in objective)
    Q = sum((y - a - b * (x - shift)) ** 2 for x, y in zip(*data.values(), strict=True))
    Q += 3 * (b - 1) ** 2 * objective.count("mu")
    Q += multiplier * (a + 2 * b - 1) * objective.count("e_i")
    best = sympy.solve([Q.diff(unknown) for unknown in (a, b, multiplier)], [a, b, multiplier])
    assert derivation.coefficients == {"a": best[a], "b": best[b]}
    assert derivation.findings == strict(derivation) == []
    assert derivation.crosscheck.datasets >= 100


@pytest.mark.parametrize("head", ["sigma", "σ", r"\sigma"])
@pytest.mark.parametrize("limits", ["_{k=1}^N", "_{k=0}^{N-1}", "_{k=0}^N"])
def test_every_row_of_a_table_is_used(head, limits, tmp_path):
    x, y, sigma = np.array([[1, 2, 4], [3, 1, 5], [1, 2, 1]])
    objective = rf"\sum{limits} (y_k - b x_k)^2 / \sigma_k^2"
    derivation = derive(objective=objective, params="b", data={"x": x, "y": y, head: sigma})
    assert (
        float(derivation.coefficients["b"]) == (x * y / sigma**2).sum() / (x * x / sigma**2).sum()
    )
    derivation.save(tmp_path / "notes.ipynb")


@pytest.mark.parametrize(
    "name", ["I", "I_0", r"\dot q", r"\delta x", r"\bar{x}", r"\text{gain}", r"u_{\rm ref}"]
)
def test_a_parameter_may_have_any_usual_spelling(name):
    objective, data = rf"\sum_k (y_k - {name} u_k)^2", {"u": [1, 2], "y": [3, 5]}
    derivation = derive(objective=objective, params=name, data=data, crosscheck=False)
    assert list(derivation.coefficients.values()) == [Fraction(13, 5)]


@pytest.mark.parametrize(
    ("objective", "params", "columns"),
    [
        (r"\sum_{i=0}^{n-1} (y_{i+1} - a x_{i+1})^2", "a", ("x", "y", "v")),
        (r"\sum_i (\dot{y}_i - a x_i)^2", "a", ("x", r"\dot{y}", "v")),
        (r"\sum_i (V_i - I_0 I_i)^2", "I_0", ("I", "V", "K")),
        (r"\sum_i (\mathrm{Inc}_i - I x_i)^2", "I", ("x", "Inc", "K")),
        (r"\sum_i (y_i - \bar{x} u_i / 2 - \overline x u_i / 2)^2", r"\bar x", ("u", "y", "v")),
    ],
)
def test_columns_are_found_by_the_names_that_were_written(objective, params, columns):
    data = dict(zip(columns, ([1, 2], [3, 5], [7, 1]), strict=True))
    derivation = derive(objective=objective, params=params, data=data, crosscheck=False)
    assert list(derivation.coefficients.values()) == [Fraction(13, 5)]


def test_dots_and_the_identity_are_not_renamed():
    listed = derive(objective=r"(y_1 - a)^2 + \dots + (y_n - a)^2", params="a", data={"y": [1, 4]})
    assert listed.coefficients == {"a": Fraction(5, 2)}
    scaled = derive(objective=r"\|(I - A) x - I_0 b\|^2", params="I_0", crosscheck=False)
    assert "(I - A)" in scaled.markdown()
    assert "v for ẏ" in derive(objective=r"\sum_i (\dot y_i - a)^2", params="a").text()


def test_a_bold_parameter_is_known_by_its_letter():
    objective = r"\|\mathbf{y} - X \boldsymbol{\beta} - Z \mathbf u\|^2 + \|\mathbf u\|^2"
    params = r"\boldsymbol{\beta}, \mathbf u"
    assert list(derive(objective=objective, params=params, crosscheck=False).solution) == [
        "beta",
        "u",
    ]


@pytest.mark.parametrize(
    ("objective", "given", "formula"),
    [
        (r"\|r - U\|^2 + \|U\|_R^2", [r"R \succ 0"], "(I_p + R)^{-1} r"),
        ("U^T U", ["C^T U = r"], r"C (C^\top C)^{-1} r"),
    ],
)
def test_shapes_that_are_left_out_are_the_most_general(objective, given, formula):
    derivation = derive(objective=objective, params="U", given=given, crosscheck=False)
    assert derivation.as_dict()["solution"]["U"] == formula


def test_a_saddle_is_not_called_a_minimum():
    text = derive(objective="a^2 - b^2 + c a", params="a,b", crosscheck=False).text()
    assert "provided that" in text
    assert "does better" not in text


def test_a_weak_sign_does_not_promise_one_solution():
    options = {"objective": r"\|y - X b\|^2 + \mu \|b\|^2", "params": "b", "crosscheck": False}
    assert "for all data" in derive(given=[*LINEAR, r"\mu > 0"], **options).markdown()
    assert "for all data" not in derive(given=[*LINEAR, r"\mu \ge 0"], **options).markdown()


def test_an_objective_that_fixes_no_solution_is_a_finding():
    assert not derive(objective=r"\sum_i (y_i - a - b)^2", params="a,b").identifiable


def test_no_closed_form_follows_from_what_is_not_quadratic():
    derivation = derive(objective=r"\sum_i (y_i - a e^{b x_i})^2", params="a,b")
    assert (derivation.findings, derivation.solution) == ([], {})
    assert "no closed form follows" in derivation.markdown()
    assert derivation.steps[1].verdict == "proved"


def test_a_large_solution_is_proved():
    derivation = derive("y = a + b*x + c*x^2 + f*x^3 + g*x^4", crosscheck=False)
    assert [step.verdict for step in derivation.steps if step.section == "solution"] == ["proved"]


def test_standard_errors_agree_with_numpy():
    data = {"x": [1, 2, 4, 7, 8], "y": [2, 1, 5, 6, 9]}
    derivation = derive("y = a + b*x + eps", data=data, crosscheck=False)
    slope, intercept = np.sqrt(np.diag(np.polyfit(*data.values(), 1, cov=True)[1]))
    assert derivation.findings == []
    for error in (slope, intercept):
        assert f"{error:.4g}" in derivation.markdown()


def test_an_input_of_zeros_and_ones_gives_group_means():
    derivation = derive("y = a + b*g", data={"g": [0, 0, 1, 1, 1], "y": [1, 2, 4, 5, 9]})
    assert r"\hat{b} = m_1 - m_0" in derivation.markdown()
    assert (derivation.findings, derivation.coefficients["b"]) == ([], 6 - Fraction(3, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": None}, "needs its parameters"),
        ({"params": "a,z"}, "`z` is not in the objective"),
        ({"params": "a,a"}, "twice"),
        ({"objective": r"\sum_i (y_i - a"}, "never closed|not closed|bracket"),
        ({"objective": "2 a + c"}, "linear"),
        ({"objective": "E[(Y - a)^2]"}, "cannot be differentiated"),
        ({"objective": r"\sum_i \sum_j (y_{ij} - a_i)^2"}, "in matrices"),
        ({"objective": r"\sum_i (y_i - f(a, x_i))^2"}, "not defined"),
        ({"objective": r"\sum_j (a_{j+1} - a_j - y_j)^2", "exercise": True}, "free to choose"),
        ({"given": r"y_i = a + \varepsilon_i"}, "--noise"),
        ({"objective": r"\sum_k \|H_k a - z_k\|^2", "given": "H_k = -I"}, "are stacked"),
        ({"given": "a > 0"}, "only equations"),
        ({"given": "a^2 = 1"}, "not linear"),
        ({"model": "y = a*x"}, "takes no model"),
        ({"objective": "y - X b", "params": "b", "given": LINEAR}, "must be a number"),
        ({"objective": r"\|b - X b\|^2", "params": "b", "given": LINEAR}, "shapes do not fit"),
        ({"objective": r"(a - 1)^2 + \mu a^2", "noise": True, "data": {"y": [1]}}, "one sample"),
        ({"objective": r"\sum_i (y_i - a)^4", "exercise": True}, "not quadratic"),
    ],
)
def test_unusable_objectives_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        derive(**{"objective": r"\sum_i (y_i - a)^2", "params": "a", **options})


@pytest.mark.parametrize(
    ("objective", "params", "given"),
    [
        (r"\|y - X \beta\|^2", "beta", [r"\mathbf{1}^T \beta = 1"]),
        (r"\|y - H x\|^2 + \mu \|x - \bar{x}\|^2", "x", []),
        (r"p_1 v_1^2 + p_2 v_2^2", "v_1,v_2", ["v_1 + v_2 = 1"]),
        (r"\sum_{k=1}^N (V_k - R I_k)^2", "R", []),
        (r"\|x\|^2", "x", ["A x = b"]),
        (r"v_1^2 + v_2^2 + v_3^2", "v_1,v_2,v_3", ["v_1 + v_2 + v_3 + w = 0"]),
        (r"\|W_d (G m - d)\|^2 + \epsilon^2 \|W_m (m - m_{ref})\|^2", "m", []),
        (r"\|f_k + J_k p\|^2 + \lambda_k \|p - p_k^-\|^2", "p", []),
        (r"\sum_{k=1}^K (A_k x - l_k)^T P_k (A_k x - l_k)", "x", []),
        (r"\sum_i (z_i - a - b t_i)^2 + 2 (a - b)^2", "a,b", []),
        (r"\sum_i t_i^2 (z_i - a - b u_i)^2", "a,b", []),
        (r"\sum_i r_i (Y_i - a - b N_i)^2", "a,b", []),
        (r"\sum_i (v_i - H d_i - v_{\rm p})^2 + v_{\rm p}^2 / s^2", r"H,v_{\rm p}", []),
        (r"\sum_i \frac{(Y_i - b_0 - b_1 x_i)^2}{x_i}", "b_0,b_1", []),
        (
            r"\sum_t (r_t - r_f - \alpha - \beta (m_t - r_f))^2 + \kappa (\beta - 1)^2",
            "alpha,beta",
            [],
        ),
        (
            r"\sum_i (d_i - \beta_0 x_i - \beta_1 (x_i - 1) - \beta_2 y_i)^2",
            "beta_0,beta_1,beta_2",
            [],
        ),
        (
            r"\sum_k (A + B x_k + C s_k - f_k)^2 + \lambda \sum_k (s_k - A x_k)^2",
            "A,B,C",
            ["A + B = 1"],
        ),
    ],
)
def test_notes_in_awkward_letters_pass_a_strict_check(objective, params, given):
    for style in ({"detail": "full"}, {"language": "ru"}):
        derivation = derive(
            objective=objective, params=params, given=given, crosscheck=False, **style
        )
        assert derivation.findings == strict(derivation) == []
