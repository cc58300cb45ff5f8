import runpy
from pathlib import Path

import numpy as np
import pytest

import lsqproof
from lsqproof.auditing.causes import heading

COLLECTION = runpy.run_path(str(Path(__file__).with_name("collection.py")))
SOUND, FAULTY = COLLECTION["SOUND"], COLLECTION["FAULTY"]


@pytest.mark.parametrize("name", FAULTY)
def test_a_defect_is_caught_with_default_settings(name):
    solver, options, kind, cause = FAULTY[name]
    report = lsqproof.audit(solver, **options)
    assert not report.passed
    causes = {heading(failure.cause) for failure in report.failures if failure.kind == kind}
    assert cause in causes if cause else causes


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_solver_is_not_accused(name):
    """benchmarks/audit.py --seeds 200 is the long form of this."""
    solver, options = SOUND[name]
    lsqproof.audit(solver, **options).assert_passed()
    lsqproof.audit(solver, **{**options, "seed": 1, "max_rows": 300}).assert_passed()


@pytest.mark.parametrize("name", ["householder", "scaled_svd", "two_pass", "weighted_qr"])
def test_nor_in_single_precision(name):
    solver, options = SOUND[name]
    lsqproof.audit(solver, precision="single", max_rows=300, **options).assert_passed()


def test_the_exact_solver_passes_the_strictest_audit():
    def solver(X, y, weights):
        return lsqproof.lstsq(X, y, weights=weights, minimum_norm=True)

    optional = ["overflow", "missing-values", "integers"]
    report = lsqproof.audit(
        solver, weights=True, singular="minimum-norm", include=optional, max_rows=99
    )
    report.assert_passed()
    assert {*optional} <= {result.family for result in report.results}


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("normal_equations", "nearly-collinear"),
        ("raw_sums", "timestamps"),
        ("fast_path_for_float32", "float32-offset"),
        ("assumes_row_major", "fortran-order"),
        ("ignores_strides", "strided"),
        ("squares_the_weights", "noisy"),
    ],
)
def test_a_failure_is_small_and_its_snippet_repeats_it(name, family):
    solver, options, *_ = FAULTY[name]
    failure = lsqproof.audit(solver, only=family, **options).failures[0]
    assert len(failure.X) <= 8
    printed = []
    exec(failure.snippet, {"solver": solver, "print": printed.append})
    np.testing.assert_array_equal(printed[0], failure.answer)
    with pytest.raises(AssertionError):
        lsqproof.assert_least_squares(failure.X, failure.y, printed[0], weights=failure.weights)


def test_a_large_failure_stops_at_its_threshold_and_names_its_case():
    solver = FAULTY["samples_when_tall"][0]
    (failure,) = lsqproof.audit(solver, only="tall", seed=3).failures
    assert len(failure.X) == 5001
    printed = []
    exec(failure.snippet, {"solver": solver, "print": printed.append})
    assert [again.case for again in printed[0].failures] == [failure.case]
