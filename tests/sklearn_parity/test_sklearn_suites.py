"""scikit-learn's own estimator checks and AdaBoost tests, run on this package."""

import re

from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from helpers.estimators import make_classifier
from helpers.execution import run_python


def get_expected_failures(estimator):
    """Both of scikit-learn's AdaBoost estimators also fail these checks."""
    reason = "Repeating rows makes the bootstrap larger; weighting them does not."
    return {
        f"check_sample_weight_equivalence_on_{container}_data": reason
        for container in ("dense", "sparse")
        if isinstance(estimator, AdaBoostRegressor)
    }


@parametrize_with_checks(
    [
        AdaBoostClassifier(n_estimators=5),
        make_classifier(5, max_depth=3),
        AdaBoostRegressor(n_estimators=5),
    ],
    expected_failed_checks=get_expected_failures,
    xfail_strict=True,
)
def test_estimators_pass_estimator_checks(estimator, check):
    check(estimator)


INTENTIONAL_FAILURES = {
    "test_sample_weights_infinite": "Weights never overflow here.",
    "test_adaboostclassifier_without_sample_weight": "It is boosted by resampling.",
}


def test_sklearn_adaboost_tests_pass_except_for_documented_differences(tmp_path):
    output = run_python(
        """
        import pytest
        import sklearn.ensemble

        import adaboost_fast

        sklearn.ensemble.AdaBoostClassifier = adaboost_fast.AdaBoostClassifier
        sklearn.ensemble.AdaBoostRegressor = adaboost_fast.AdaBoostRegressor
        suite = "sklearn.ensemble.tests.test_weight_boosting"
        pytest.main(["--pyargs", suite, "-rA", "--tb=line", "-pno:cacheprovider"])
        """,
        cwd=tmp_path,
    )
    failed_tests = re.findall(r"^(?:FAILED|ERROR) \S*?::(\w+)", output, re.MULTILINE)
    assert set(failed_tests) == set(INTENTIONAL_FAILURES), output
    assert output.count("\nPASSED ") > 30
