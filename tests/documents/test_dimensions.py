"""Each case is a slip and its correct twin: `«wrong¦right»` marks where they differ."""

import re

import pytest

from lsqproof import check_text
from lsqproof.documents.extraction.scanning import Scanner
from lsqproof.documents.rules.dimensions.lost_size import lost_size
from lsqproof.documents.rules.dimensions.units import units
from lsqproof.documents.sentences import sentences_of
from lsqproof.documents.sources import sources_of
from lsqproof.semantics.binding.walk import bind

LINE = r"y_i = \beta_0 + \beta_1 x_i + \varepsilon_i"
PLAIN = r"y_i = a + b x_i + e_i"
MATRIX = r"y = X\beta + \varepsilon"
NOISE = r"\operatorname{Var}(\varepsilon_i) = \sigma^2"
PENALISED = r"Q(a, b) = \sum (y_i - a - b x_i)^2 + 2 (a - b)^2"
SXX = r"\sum (x_i - \bar x)^2"

SLIPS = {
    "units": [
        [r"c = \sum (x_i - \bar x«^2)¦)^2»"],
        [r"c = \sum (u_i«^2¦» - \bar u)^2"],
        [r"S^2 = \frac{S_{YY} - \hat\beta_1 S_{«YY¦XY»}}{n - 2}"],
        [LINE, r"Var(\hat\beta_0) = \sigma^2 (1/n + \bar x«¦^2» / S_{xx})"],
        [LINE, NOISE, rf"Var(\hat\beta_1) = \frac{{\sigma«¦^2»}}{{{SXX}}}"],
        [LINE, rf"\sigma_{{\hat\beta_1}} = \frac{{\sigma}}{{«¦\sqrt»{{{SXX}}}}}"],
        [LINE, rf"SE(\hat\beta_1) = «¦\sqrt»{{\frac{{MSE}}{{{SXX}}}}}"],
        [LINE, r"t = \frac{\hat\beta_1 \sqrt{S_{xx}}}{\hat\sigma«^2¦»}"],
        [LINE, r"SSR = \hat\beta_1«¦^2» S_{xx}"],
        [LINE, r"\hat\beta_1 = \frac{S_{xy}}{S_{«yy¦xx»}}"],
        [
            LINE,
            NOISE,
            r"\ell = -n \log \sigma - \frac{1}{2\sigma«¦^2»} \sum (y_i - \beta_0 - \beta_1 x_i)^2",
        ],
        [r"\|Ax - b\|«¦^2» = (Ax - b)^T (Ax - b)"],
        [r"«\hat\sigma^2¦\frac{(n - 2) \hat\sigma^2}{\sigma^2}» \sim \chi^2_{n-2}"],
        [r"b_1 = r \frac«{s_x}{s_y}¦{s_y}{s_x}»"],
        [r"r = \frac{S_{xy}}{«¦\sqrt»{S_{xx} S_{yy}}}"],
        [r"r = \frac{S_{xy}}{\sqrt{S_{xx} S_{«xx¦yy»}}}"],
        [r"s_x = «¦\sqrt»{\frac{1}{n - 1} \sum (x_i - \bar x)^2}"],
        [r"SSE = \sum (y_i - \hat y_i)«¦^2»"],
        [r"RMSE = «¦\sqrt»{\frac{1}{n} \sum (y_i - \hat y_i)^2}"],
        [r"R^2 = 1 - \frac{\sum (y_i - \hat y_i)^2}{\sum (y_i - \bar y)«¦^2»}"],
        [r"Var(X) = E[X^2] - E[X]«¦^2»"],
        [r"c = \sum x_i^2 - \frac{(\sum x_i)«¦^2»}{n}"],
        [r"f(x) = c \exp\left(-\frac{(x - \mu)«¦^2»}{2\sigma_x^2}\right)"],
        [
            MATRIX,
            NOISE,
            r"D_i = \frac{(\hat y - \hat y_{(i)})^T (\hat y - \hat y_{(i)})}{p \hat\sigma«¦^2»}",
            r"\hat\sigma^2",
            r"\sum_{j=1}^p \beta_j",
        ],
        [r"J = \sum_{i=1}^m (h(x_i) - y_i)«¦^2» = \sum_{i=1}^m (\theta^T x_i - y_i)^2"],
        [r"u_i = k v_i + \varepsilon_i", r"\hat k = \frac{\sum u_i v_i}{\sum v_i«¦^2»}"],
        [r"J(w) = \frac{1}{2n} \|Xw - y\|«¦^2»", r"J(w) = \frac{1}{2n} (Xw - y)^T (Xw - y)"],
        [r"L = \sum (t_i - a - b x_i)«¦^2»", r"L = \sum (t_i - w^T x_i)^2"],
        [r"\|U^T r\|^2 = \|U^T b - S V^T z\|«¦^2»"],
        [r"\mathrm{RSS}(\beta) = \sum (y_i - \beta^T x_i)«¦^2»"],
    ],
    "lost-size": [
        [r"Var(e) = «¦\frac1n» \sum (e_i - \bar e)^2"],
        [r"MSE = «¦\frac1n» \sum (y_i - \hat y_i)^2"],
        [r"c = \sum x_i y_i - «¦\frac1n» \sum x_i \sum y_i"],
        [r"c = \sum_{i=1}^n x_i^2 - «¦n» \bar x^2"],
        [r"b = «¦\frac1n» \sum y_i - «¦\frac1n» a \sum x_i"],
        [PLAIN, r"\sum y_i = «¦n» a + b \sum x_i"],
        [PENALISED, r"S(a, b) = \sum (y_i - a - b x_i)^2", r"\sum y_i = «¦n» a + b \sum x_i"],
        [r"Q = \sum (y_i - a - b x_i)^2 + \lambda b^2", r"\sum y_i = «¦n» a + b \sum x_i"],
        [r"\bar x = «¦\frac1n» \sum_{i=1}^n x_i"],
        [r"k = \frac{n \sum x_i y_i - \sum x_i \sum y_i}{«¦n» \sum x_i^2 - (\sum x_i)^2}"],
    ],
}
QUIET = [
    [r"\|\hat b - b\| / \|b\| \approx 2 \epsilon"],
    [MATRIX, r"\sigma^2 (\mathbb{1} - P)^2 = \sigma^2 (\mathbb{1} - P)"],
    [r"Let $y_i \in \{0, 1\}$.", r"\sum y_i^2 = \sum y_i"],
    [r"Each $x_i$ is a dummy, so $\sum x_i^2 = \sum x_i$."],
    [r"\sum (y_i - \bar y)^2 = n \bar y (1 - \bar y)"],
    [r"X^T X = n I"],
    [LINE, r"\sum x_i^2 = \sum y_i^2"],
    [LINE, r"\hat y = 2 x + 1"],
    [LINE, r"\hat y_i = 0.3 + 1.7 x_i"],
    [LINE, r"y_i \sim N(\beta_0 + \beta_1 x_i, \sigma)", NOISE],
    [MATRIX, r"\beta \sim N(0, \sigma^2 I)"],
    [MATRIX, r"\hat\beta = (X^T X + I)^{-1} X^T y"],
    [LINE, r"\log y_i = \beta_0 + \beta_1 \log x_i"],
    [LINE, r"y_i = \beta_0 + \beta_1 x_i + \beta_2 x_i^2"],
    [LINE, r"Var(X + Y) = \sigma_X^2 + \sigma_Y^2 + 2 \sigma_{XY}"],
    [LINE, r"v = \frac{s_x^2}{n} + \frac{s_y^2}{m}"],
    [r"Y_i = \beta_1 + \beta_2 X_i", r"Var(\hat\beta_1) = \frac{\sigma^2 \sum X_i^2}{n S_{xx}}"],
    [r"The variance is $\sigma$.", MATRIX, r"Var(\hat\beta) = \sigma (X^T X)^{-1}"],
    [r"f(x) = x - \frac{1}{x} + x^2"],
    [r"Y \sim \chi^2_n"],
    [r"p = \frac{1}{1 + e^{-\theta^T x}}"],
    [r"h = \theta_0 + \theta_1 x_1 + \dots + \theta_n x_n"],
    [r"z = \sum_{i=1}^n w_i x_i + b"],
    [r"\sum x_i^2 - \frac1n \sum x_i^2 = \frac{n - 1}{n} \sum x_i^2"],
    [r"v = \sigma^2 \left(1 + \frac1n + \frac{(x_0 - \bar x)^2}{\sum (x_i - \bar x)^2}\right)"],
    [r"a = \sum x_i^2"],
    [r"c = \sum y_i - \bar y"],
    [r"\|A^T A\| = \|A\|^2"],
    [r"\epsilon = \sum (f(x_i) - y_i)^2"],
    [r"L = \sum |y_i - b x_i|", r"L = \sum (y_i - b x_i)^2"],
    [r"\bar z_w = \frac{\sum w_i z_i}{\sum w_i}"],
    [PENALISED, r"-2 \sum (y_i - a - b x_i) + 4 (a - b) = 0"],
    [r"\min_{a, b} \sum (y_i - a - b x_i)^2 + |b|", r"\sum y_i = a + n a + b \sum x_i"],
    [r"J(a, b) = \frac1n \sum (y_i - a - b x_i)^2 + \sum (z_i - a x_i)^2"],
    [r"Q(a, b) = \sum \frac{(a x_i + b x_i u_i - y_i)^2}{x_i} + \frac12 (a^2 + b^2)"],
]


def page(blocks):
    return "\n\n".join(block if "$" in block else f"$$\n{block}\n$$" for block in blocks) + "\n"


def findings(text):
    (source,) = sources_of(text, "markdown", "page")
    sentences, rows = sentences_of(list(Scanner({}).items(source)), ())
    places = {row.line: row for row in rows}
    document = [(bound, places[bound.line]) for bound in bind(sentences) if bound.line in places]
    return [x for rule in (units, lost_size) for x in rule(document) if not x.repeated]


@pytest.mark.parametrize(("rule", "blocks"), [(r, x) for r, xs in SLIPS.items() for x in xs])
def test_slip_is_found_and_its_twin_is_not(rule, blocks):
    wrong, right = (re.sub("«(.*?)¦(.*?)»", rf"\{k}", page(blocks)) for k in (1, 2))
    assert [finding.rule for finding in findings(wrong)][:1] == [rule]
    assert not findings(right)


@pytest.mark.parametrize("blocks", QUIET)
def test_legitimate_formula_is_left_alone(blocks):
    assert not findings(page(blocks))


def test_reason_names_the_slip_and_the_model():
    text = page([LINE, r"t = \frac{\hat\beta_1 \sqrt{S_{xx}}}{\hat\sigma^2}"])
    (claim,) = (claim for claim in check_text(text).claims if claim.rule == "units")
    assert claim.verdict == "suspect"
    assert "line 2" in claim.reason
    assert r"`\hat{\sigma}` for `\hat{\sigma}^2`" in claim.reason


def test_slip_is_reported_once():
    slip = r"\sum (x_i - \bar x^2)"
    assert len(findings(page([f"c = {slip}", f"d = 2 {slip}"]))) == 1
