"""OpenMP threads across `fork`, and under OpenMP's thread binding."""

import os

import pytest

from helpers.execution import linux_only, run_python

pytestmark = linux_only


def test_parallel_fit_works_in_the_parent_and_the_child_after_fork():
    output = run_python("""
        import multiprocessing
        from sklearn.datasets import make_classification
        from adaboost_fast import AdaBoostClassifier

        X, y = make_classification(20_000, random_state=0)

        def fit_and_score():
            return AdaBoostClassifier(n_jobs=2, random_state=0).fit(X, y).score(X, y)

        print(fit_and_score())
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(fit_and_score).get(timeout=120), fit_and_score())
    """)
    score_before_fork, child_score, score_after_fork = output.split()
    assert score_before_fork == child_score == score_after_fork


@pytest.mark.parametrize(
    "environment", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}], ids=str
)
def test_openmp_binding_does_not_reduce_the_core_count(environment):
    script = """
        import os
        from sklearn.datasets import make_classification
        from adaboost_fast import AdaBoostClassifierCV
        from adaboost_fast._core.runtime._executor import get_thread_count

        def count_fold_cores(estimator, X, y):
            return len(os.sched_getaffinity(0))

        model = AdaBoostClassifierCV(n_estimators=1, scoring=count_fold_cores)
        model.fit(*make_classification())
        print(get_thread_count(None), model.cv_scores_.min())
    """
    assert run_python(script, env=os.environ | environment) == run_python(script)
