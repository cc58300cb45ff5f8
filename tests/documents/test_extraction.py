"""From files to rows: formats, macros, includes and limits."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsqproof import InputError, check, check_text

TRUE = r"\sum_i (x_i - \bar{x})^2 = \sum_i x_i^2 - n \bar{x}^2"
FALSE = r"\sum_i (x_i - \bar{x})^2 = \sum_i x_i^2 + n \bar{x}^2"


def rows(text, syntax="markdown"):
    return [(claim.line, claim.verdict) for claim in check_text(text, syntax).claims]


@pytest.mark.parametrize(
    ("syntax", "template"),
    [
        ("markdown", "text\n\n$$@$$"),
        ("markdown", "text\n$$\n@\n$$"),
        ("markdown", "It costs $5 or $6.\n\n$@$"),
        ("markdown", "text\n\nso \\(@\\), as said"),
        ("markdown", "text\n\\\\[\n@\n\\\\]"),
        ("markdown", "text\n```math\n@\n```"),
        ("markdown", "```{math}\n:label: a\n@\n```"),
        ("markdown", "````{note}\n\n{math}`@`\n````"),
        ("markdown", "text\n\n$`@`$"),
        ("markdown", "text\n`$$\n@\n$$`"),
        ("markdown", "> text\n> $$\n> @\n> $$"),
        ("markdown", "!!! note\n\n    $$@$$"),
        ("markdown", "$$\n\n    @\n$$"),
        ("markdown", "text\n\\begin{equation}\n@ (\\#eq:one)\n\\end{equation}"),
        ("markdown", "text\r\n\r\n$$@$$\r\n"),
        ("markdown", "\ufefftext\n\n文字$$@$$文字"),
        ("latex", "text\n\\[\n@ \\label{a} \\]"),
        ("latex", "text\n\\begin{eqnarray*} % x = 1\n@ \\nonumber\n\\end{eqnarray*}"),
        ("latex", "text\n\\begin{alignat}{2}\n\\boxed{@}\\\\[2ex]\n\\end{alignat}"),
        ("latex", "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\n\\be\n@\n\\ee"),
        ("latex", "\\newenvironment{eq}{\\[}{\\]}\n\\begin{eq}\n@\n\\end{eq}"),
        ("latex", "\\newcommand{\\eq}[1]{\\begin{align}#1\\end{align}}\n\\eq{\n@}"),
        ("rst", ".. math::\n\n   @\n\ntext"),
        ("rst", ".. math::\n   :label: a\n   @"),
        ("rst", "text\n\n.. math:: @"),
        ("rst", "text\n\nso :math:`@`, as said"),
    ],
)
def test_a_formula_is_found_at_its_line(syntax, template):
    assert rows(template.replace("@", TRUE), syntax) == [(3, "proved")]
    assert rows(template.replace("@", FALSE), syntax) == [(3, "refuted")]


@pytest.mark.parametrize(
    ("syntax", "template"),
    [
        ("markdown", "~~~python\n$$@$$\n~~~"),
        ("markdown", "```{r}\n$$@$$\n```"),
        ("markdown", "- item\n\n  ```\n  $$@$$\n  ```"),
        ("markdown", "``$@$`` and <code>$@$</code>"),
        ("markdown", "---\ntitle: $@$\n---"),
        ("markdown", "{/* $$@$$ */}"),
        ("latex", "\\begin{verbatim}\n$$@$$\n\\end{verbatim} \\verb|$@$|"),
        ("latex", "\\iffalse $$@$$ \\fi"),
        ("latex", "\\end{document}\n$$@$$"),
        ("rst", "Code::\n\n   :math:`@`"),
        ("rst", ".. code-block:: rst\n\n   .. math:: @"),
        ("rst", ".. a comment\n   :math:`@`"),
    ],
)
def test_code_and_comments_are_skipped(syntax, template):
    assert rows(template.replace("@", FALSE), syntax) == []


def test_an_unclosed_formula_does_not_swallow_the_next():
    assert rows(f"$$ x = \n\nThis was never closed.\n\n$${FALSE}$$") == [(5, "refuted")]


def test_systems_and_arrows_give_one_equation_each():
    system = r"\left\{\begin{array}{l} a = 1 \\ b = 2 \end{array}\right. \Rightarrow c = 3, d = 4"
    assert [claim.text for claim in check_text(f"$${system}$$").claims] == [
        "a = 1",
        "b = 2",
        "c = 3",
        "d = 4",
    ]


def test_decimal_commas():
    assert rows(r"$$2,5 \cdot 2 = 5$$ $$\frac{1}{4} = 0{,}25$$") == [(1, "proved")] * 2
    assert rows(r"$$1,250 + 1 = 1251$$") == [(1, "undecided")]


def test_macros_with_arguments():
    macros = (
        r"\newcommand{\mean}[2][n]{#1 \bar{#2}^2} \DeclareMathOperator{\Tr}{tr}"
        r"\def\S#1{\sum_i #1} \let\oldbar\bar \DeclarePairedDelimiter\p{(}{)}"
    )
    text = macros + "\n\\[ \\S{\\p*{x_i - \\oldbar x}^2}\n= \\S{x_i^2} + \\mean{x} \\]"
    (claim,) = check_text(text, "latex").claims
    assert (claim.verdict, claim.line, claim.text) == ("refuted", 3, r"= \S{x_i^2} + \mean{x}")


def test_a_notebook_counts_lines_within_cells(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": r"$\newcommand{\m}{\bar{x}}$"},
        {"cell_type": "code", "source": [f"# $${FALSE}$$"]},
        {
            "cell_type": "markdown",
            "source": ["text\n", "$$" + FALSE.replace(r"\bar{x}", r"\m") + "$$"],
        },
    ]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
    (claim,) = check(tmp_path / "a.ipynb").claims
    assert (claim.cell, claim.line, claim.verdict) == (3, 2, "refuted")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_encodings(tmp_path, encoding):
    text = f"Сумма квадратов отклонений от среднего равна\n\n$${FALSE}$$\n"
    (tmp_path / "a.md").write_bytes(text.encode(encoding))
    assert [claim.line for claim in check(tmp_path / "a.md").findings] == [3]


def test_plain_ascii_keeps_its_backslashes(tmp_path):
    text = r"$$y=X\beta+\epsilon$$", "$$S = e^Te$$"
    text += (r"$$\frac{\partial S}{\partial\hat\beta} = 2X^Ty-2X^TX\hat\beta$$", "")
    (tmp_path / "a.md").write_text("\n".join(text))
    assert "\\beta" in check(tmp_path / "a.md").claims[0].text


def test_input_is_followed_once_and_stays_in_the_project(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (tmp_path / "secret.tex").write_text("$secret = 1$")
    (project / "link.tex").symlink_to(tmp_path / "secret.tex")
    (project / "style.sty").write_text(r"\newcommand{\m}{\bar{x}}")
    (project / "a.tex").write_text("\n\\[" + FALSE.replace(r"\bar{x}", r"\m") + "\\] \\input{main}")
    (project / "main.tex").write_text(r"\usepackage{style} \input{a} \input{../secret} \input link")
    report = check(project / "main.tex")
    assert [(claim.path, claim.line) for claim in report.claims] == [(str(project / "a.tex"), 2)]
    assert ["outside the project" in note for note in report.notes] == [True, True]
    (project / "link.tex").unlink()
    (project / "a.tex").write_text((project / "a.tex").read_text().replace(r"\input{main}", ""))
    assert [claim.verdict for claim in check(project).claims] == ["refuted"]


def test_a_preamble_gives_macros(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\m}{\bar{x}}")
    text = "$$" + TRUE.replace(r"\bar{x}", r"\m") + "$$"
    assert check_text(text).counts["proved"] == 0
    assert check_text(text, preamble=tmp_path / "macros.tex").counts["proved"] == 1


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (r"\def\a{\a} x = \a", "macro"),
        (r"\def\a{\b\b} \def\b{\a\a} x = \a", "macro"),
        (r"\def\a#1{\a{#1#1}} x = \a y", "macro"),
        ("x = " + "{" * 5000 + "y" + "}" * 5000, "nested"),
        ("2 x = " + "(" * 3000 + "y" + ")" * 3000, "nest"),
    ],
    ids=["loop", "two", "doubling", "braces", "brackets"],
)
def test_a_runaway_formula_is_refused_and_the_rest_is_checked(formula, cause):
    first, second = check_text(f"$${formula}$$\n\n$${FALSE}$$").claims
    assert (first.verdict, second.verdict) == ("undecided", "refuted")
    assert cause in first.reason


def test_a_file_of_runaway_formulas_is_refused():
    with pytest.raises(InputError, match="formula after formula"):
        check_text("$\\def\\a{\\a}$" + "\n\n$\\a$" * 1000)


@pytest.mark.parametrize(
    "text",
    [
        "<!-- lsqproof: ignore -->\n$$\n@\n$$",
        "$$@$$ <!-- lsqproof: ignore -->",
        "$$\n@ % lsqproof: ignore\n$$",
    ],
)
def test_a_comment_silences_one_formula(text):
    found = rows(text.replace("@", FALSE) + "\n\n$$" + FALSE.replace("x", "y") + "$$")
    assert [verdict for _, verdict in found] == ["assumed", "refuted"]


PIECES = (
    r"$ $$ \[ \] { } ( ) [ ] & \\ = = = + - ^ _ , x y X x_i n 2 0 0.5 \sum \frac \bar"
    r" \hat\beta ^T \input .. math:: \left \right \min \le"
    r" ^{-1} ^2 \partial \nabla \begin{aligned} \end{aligned} \begin{cases} \end{cases}"
    r" \text{a} \def \newcommand #1 % ` ``` > \quad \Rightarrow \sim \in E( Q("
)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", "\n\n", " "]), max_size=30),
    st.sampled_from(["markdown", "latex", "rst"]),
)
def test_any_text_gives_a_report(pieces, syntax):
    text = "$$" + " ".join(pieces) + "$$"
    report = check_text(text, syntax)
    assert report.text(["undecided", "refuted"]).endswith("refuted.")
    for claim in report.claims:
        assert "internal error" not in claim.reason
        assert 1 <= claim.line <= claim.end_line <= text.count("\n") + 1
