"""scikit-learn's callback API, and the progress bar of `verbose`."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.callback import FitCallback, ProgressBar, ScoringMonitor
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV

from adaboost_fast import AdaBoostClassifier
from helpers.estimators import parametrize_estimator_class

X, y = make_classification(300, 8, n_informative=5, random_state=0)
WEIGHTS = 1 + X[:, 0] ** 2


class RecordingCallback(FitCallback):
    """Records the ensemble's size at the end of each round and of the whole fit."""

    def __init__(self, stop_round=None, interrupt_round=None):
        self.stop_round, self.interrupt_round = stop_round, interrupt_round
        self.round_counts, self.is_torn_down = [], False

    def on_fit_task_end(self, estimator, context, *, fitted_estimator=None):
        self.round_counts.append(len(fitted_estimator))
        if len(fitted_estimator) == self.interrupt_round:
            raise KeyboardInterrupt
        return len(fitted_estimator) == self.stop_round

    def teardown(self, estimator, context):
        self.is_torn_down = True


def get_round_scores(records):
    return [record["accuracy"] for record in records if record["task_name"] == "round"]


@parametrize_estimator_class
def test_callback_runs_after_each_round_and_can_stop_the_fit(estimator_class):
    callback = RecordingCallback(stop_round=4)
    model = estimator_class(n_estimators=500, random_state=0)
    model.set_callbacks(callback).fit(X, y)
    assert callback.round_counts == [1, 2, 3, 4, 4]
    assert model.stop_reason_ == "callback"
    expected = estimator_class(n_estimators=4, random_state=0).fit(X, y)
    assert_array_equal(model.predict(X), expected.predict(X))


@parametrize_estimator_class
def test_callback_receives_no_rounds_after_early_stopping(estimator_class):
    expected = estimator_class(n_estimators=500, early_stopping=True, random_state=0)
    expected.fit(X, y)
    callback = RecordingCallback()
    actual = clone(expected).set_callbacks(callback).fit(X, y)
    assert_allclose(actual.validation_score_, expected.validation_score_)
    trained_rounds = range(1, len(expected.validation_score_))
    assert callback.round_counts == [*trained_rounds, len(expected)]


@pytest.mark.parametrize("warm_start", [False, True])
def test_interrupt_in_a_callback_keeps_the_previous_model(warm_start):
    model = AdaBoostClassifier(n_estimators=5, warm_start=warm_start).fit(X, y)
    expected = model.decision_function(X)
    callback = RecordingCallback(interrupt_round=8)
    model.set_params(n_estimators=20, verbose=1).set_callbacks(callback)
    with pytest.raises(KeyboardInterrupt):
        model.fit(-X, y)
    assert callback.is_torn_down
    assert_array_equal(model.decision_function(X), expected)


def test_scoring_monitor_receives_sample_weight():
    monitor = ScoringMonitor(scoring_train="accuracy")
    model = AdaBoostClassifier(n_estimators=6).set_callbacks(monitor).fit(X, y, WEIGHTS)
    actual = get_round_scores(monitor.get_logs().train_scores)
    assert_allclose(actual, list(model.staged_score(X, y, WEIGHTS)))


@pytest.mark.parametrize("early_stopping", [False, True])
@config_context(enable_metadata_routing=True)
def test_scoring_monitor_receives_routed_validation_data(early_stopping):
    monitor = ScoringMonitor(scoring_train="no_train_score", scoring_val="accuracy")
    monitor.set_on_fit_task_end_request(X_val=True, y_val=True)
    model = AdaBoostClassifier(n_estimators=6, early_stopping=early_stopping)
    model.set_callbacks(monitor).fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
    actual = get_round_scores(monitor.get_logs().val_scores)[: len(model)]
    assert_allclose(actual, list(model.staged_score(X[200:], y[200:])))


@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize(("verbose", "callback_count"), [(1, 0), (0, 1), (1, 1)])
def test_progress_bar_is_shown_once_and_does_not_change_the_model(
    verbose, callback_count, early_stopping, capsys
):
    expected = AdaBoostClassifier(
        n_estimators=777, early_stopping=early_stopping, random_state=0
    ).fit(X, y)
    assert not capsys.readouterr().out
    actual = clone(expected).set_params(verbose=verbose)
    actual.set_callbacks(*[ProgressBar()] * callback_count).fit(X, y)
    output = capsys.readouterr().out
    assert output.count("AdaBoostClassifier") == output.count("100%") == 1
    assert_array_equal(actual.estimator_weights_, expected.estimator_weights_)


def test_progress_bars_are_shown_inside_a_grid_search(capsys):
    grid = {"n_estimators": [3]}
    GridSearchCV(AdaBoostClassifier(verbose=1), grid, cv=2).fit(X, y)
    assert capsys.readouterr().out.count("100%") == 3
    search = GridSearchCV(AdaBoostClassifier(), grid, cv=2)
    search.set_callbacks(ProgressBar()).fit(X, y)
    assert "AdaBoostClassifier" in capsys.readouterr().out
