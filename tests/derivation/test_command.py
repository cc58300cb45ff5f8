"""`lsqproof derive` as a user runs it."""

import json
import shutil
from fractions import Fraction

import pytest

from lsqproof import derive
from lsqproof.cli.main import main
from lsqproof.derivation.topics.criteria import least_absolute_line


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["derive", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def points(tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("x,y\n0,0.1\n1,0.4\n2,0.5\n")
    return path


def test_the_main_job(command, shared):
    done = command("derive", "y = k*x + b", "--data", shared / "sources" / "five-points.csv")
    assert (done.returncode, done.stderr) == (0, "")
    for expected in (
        "k = 869437/250000",
        "b = 84103/25000",
        "3.477748",
        "yᵢ − k xᵢ − b",
        "0 failures",
    ):
        assert expected in done.stdout


def test_json_keeps_the_contract(run, points):
    status, out, _ = run("--data", points, "--format", "json")
    report = json.loads(out)
    assert status == 0
    assert {step["verdict"] for step in report["steps"]} == {"proved", "assumed"}
    assert all(step["title"] and step["latex"] for step in report["steps"])
    assert list(report["solution"]) == ["k", "b"]
    assert len(report["minors"]) == 2
    assert report["crosscheck"]["datasets"] >= 100 > report["crosscheck"]["degenerate"] > 0
    assert report["crosscheck"]["failures"] == 0
    assert report["coefficients"]["k"] == {"value": 0.2, "exact": "1/5"}
    assert report["coefficients"]["b"]["exact"] == "2/15"


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("sxy", r"\hat{k} = \frac{S_{xy}}{S_{xx}}"),
        ("means", r"\hat{k} = \frac{\overline{x y} - \bar{x} \bar{y}}{\overline{x^2} - \bar{x}^2}"),
    ],
)
def test_one_formula_alone(run, notation, expected):
    assert run("--formula", "k", "--notation", notation, "--format", "latex")[:2] == (
        0,
        expected + "\n",
    )


def test_a_flag_does_not_swallow_the_model(run):
    assert "wᵢ" in run("--weights", "y = a*x", "--formula", "a")[1]


def test_three_lines_through_the_five_points(shared):
    text = derive(topic="svd", data=shared / "sources" / "five-points.csv").text()
    for number in ("3.477748", "3.45506098960129444", "3.45486867305282942", "3.299633722835359"):
        assert number in text


def test_the_line_of_least_absolute_deviations_agrees_with_a_linear_programme():
    from scipy.optimize import linprog

    xs, ys = [0, 1, 2, 4, 5, 7, 8], [1, 3, 2, 9, 6, 8, 30]
    n = len(xs)
    rows = [
        [x, 1, *(float(j % n == i) * (1 - 2 * (j >= n)) for j in range(2 * n))]
        for i, x in enumerate(xs)
    ]
    best = linprog(
        [0, 0] + [1] * 2 * n, A_eq=rows, b_eq=ys, bounds=[(None, None)] * 2 + [(0, None)] * 2 * n
    )
    k, b = least_absolute_line((list(map(Fraction, xs)), list(map(Fraction, ys))))
    assert sum(abs(y - k * x - b) for x, y in zip(xs, ys, strict=True)) == pytest.approx(best.fun)


def test_findings_give_status_1(run, points):
    status, out, err = run("y = a*x + b*x")
    assert status == 1
    assert "unidentifiable" in out
    assert "unidentifiable" in err
    points.write_text("x,y\n3,1\n3,2\n")
    assert run("--data", points, "--no-crosscheck")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "table", "message"),
    [
        (["y = k*x +"], None, "y = k*x +"),
        (["y = a*exp(b*x)"], None, "linear"),
        (["--formula", "slope"], None, "choose from"),
        (["y = k*x + b"], "x,height\n1,2\n2,3\n", "y"),
        (["y = k*x + b"], "u,y\n1,2\n2,3\n", "x"),
        (["y = k*x + b"], "x,y\n1,2\n2,abc\n3,4\n", "line 3"),
        (["y = a + b*log(x)"], "x,y\n1,2\n-2,3\n3,4\n", "line 3"),
        (["--weights"], "x,y\n1,2\n2,3\n", "'w'"),
    ],
)
def test_bad_input_gives_status_2_and_its_place(run, points, arguments, table, message):
    if table:
        points.write_text(table)
    status, out, err = run(*(["--data", points] if table else []), *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_the_data_are_never_overwritten(run, points):
    assert run("--data", points, "-o", points)[0] == 2
    assert points.read_text().startswith("x,y")


def test_figures_are_linked_from_where_the_document_is(run, tmp_path):
    assert run("--topic", "svd", "-o", tmp_path / "a.md", "--figures", tmp_path / "art")[0] == 0
    assert "](art/three-lines.png)" in (tmp_path / "a.md").read_text(encoding="utf-8")
    assert (tmp_path / "art" / "three-lines.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_pdf(run, tmp_path):
    assert run("--topic", "criteria", "-o", tmp_path / "a.pdf")[0] == 0
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_pdf_without_pdflatex(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, err = run("-o", tmp_path / "a.pdf")
    assert status == 2
    assert "needs pdflatex" in err
    assert not (tmp_path / "a.pdf").exists()
