"""The displays plot the expected values and text."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from adaboost_fast.inspection import (
    ErrorCurveDisplay,
    MarginDisplay,
    SampleWeightDisplay,
    ShapeFunctionDisplay,
    margins,
    shape_functions,
    staged_sample_weights,
    training_error_bound,
)
from helpers.estimators import make_tree

pytestmark = pytest.mark.usefixtures("headless_pyplot")

X, y = make_moons(120, noise=0.3, random_state=0)


def fit_classifier(X=X, y=y, estimator=None, **parameters):
    parameters = {"n_estimators": 12, "random_state": 0} | parameters
    return AdaBoostClassifier(estimator, **parameters).fit(X, y)


def render_svg(display):
    """Return the figure as SVG, which contains literal text but not mathtext as is."""
    display.figure_.canvas.draw()
    buffer = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(buffer, format="svg")
    return buffer.getvalue()


def make_special_text_data(n_classes):
    """Return names, categories and labels with characters special to matplotlib."""
    rng = np.random.default_rng(0)
    number, category, day, wait = rng.integers([50, 4, 900, 9000], size=(200, 4)).T
    frame = pd.DataFrame(
        {
            "$a^$ to $b": np.where(number % 9, number, np.nan),
            "_kind": np.array(["$1_$", "_low", r"\$x", None])[category],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "wait": pd.to_timedelta(wait, "s"),
        }
    )
    score = number / 25 + category % 2 + day / 500 + wait / 5000
    labels = ["_first", "$2^$", "$3 to $4"][:n_classes]
    return frame, np.asarray(pd.qcut(score, n_classes, labels=labels))


@pytest.mark.parametrize("algorithm", ["SAMME", "SAMME.R"])
@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_error_curves_match_staged_score_and_bound(estimator, algorithm):
    train, test = (X[:80], y[:80]), (X[80:], y[80:])
    model = fit_classifier(*train, estimator, algorithm=algorithm)
    ax = plt.subplot()
    display = ErrorCurveDisplay.from_estimator(model, *train, *test, ax=ax)
    train_error, test_error, bound = (line.get_ydata() for line in ax.lines)
    assert display.lines_ == list(ax.lines)
    assert_allclose(1 - train_error, list(model.staged_score(*train)))
    assert_allclose(1 - test_error, list(model.staged_score(*test)))
    assert_allclose(bound, training_error_bound(model, *train))


def test_training_error_uses_same_weights_as_bound():
    model = fit_classifier(class_weight={0: 20, 1: 1}, early_stopping=True)
    display = ErrorCurveDisplay.from_estimator(model, X, y)
    assert display.train_error[0] == pytest.approx(model.estimator_errors_[0])
    assert (display.train_error <= display.bound).all()


def test_regressor_error_curve_is_rmse():
    target = X[:, 0]
    model = AdaBoostRegressor(n_estimators=5, random_state=0).fit(X, target)
    (line,) = ErrorCurveDisplay.from_estimator(model, X, target).lines_
    expected = [
        root_mean_squared_error(target, predictions)
        for predictions in model.staged_predict(X)
    ]
    assert_allclose(line.get_ydata(), expected)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_regressor_error_does_not_overflow_or_underflow(scale):
    model = AdaBoostRegressor(n_estimators=3, random_state=0).fit(X, scale * X[:, 0])
    display = ErrorCurveDisplay.from_estimator(model, X, scale * X[:, 0])
    expected = root_mean_squared_error(X[:, 0], model.predict(X) / scale)
    assert display.train_error[-1] / scale == pytest.approx(expected)


def test_margin_curves_match_margins():
    model = fit_classifier()
    display = MarginDisplay.from_estimator(model, X, y, rounds=[3, 12])
    for line, n_rounds in zip(display.lines_, [3, 12], strict=True):
        expected = margins(model, X, y, n_rounds=n_rounds)
        assert_allclose(np.unique(line.get_xdata()), np.unique(expected))


def test_weight_display_shows_weights_errors_and_split_of_each_round():
    model = fit_classifier()
    display = SampleWeightDisplay.from_estimator(model, X, y, rounds=[4, 2])
    staged_weights = list(staged_sample_weights(model, X, y))
    for ax, scatter, index in zip(
        display.axes_, display.scatters_, [3, 1], strict=True
    ):
        weights, stump = staged_weights[index], model.estimators_[index]
        rows = np.argsort(-weights, stable=True)
        assert_allclose(scatter.get_offsets(), X[rows])
        sizes = scatter.get_sizes()
        assert_allclose(sizes / sizes.sum(), weights[rows])
        has_outline = scatter.get_edgecolors()[:, 3] > 0
        assert_array_equal(has_outline, (stump.predict(X) != y)[rows])
        endpoints = np.concatenate(ax.collections[1].get_segments())
        boundary = endpoints[:, stump.tree_.feature[0]]
        assert_allclose(boundary, stump.tree_.threshold[0], atol=1e-6)


@pytest.mark.parametrize("estimator", [make_tree(3), GaussianNB()])
@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame])
def test_weight_display_background_is_base_estimator_prediction(estimator, frame_type):
    frame = frame_type({"a": X[:, 0], "b": X[:, 1]})
    model = fit_classifier(frame, y, estimator)
    display = SampleWeightDisplay.from_estimator(model, frame, y, rounds=1)
    mesh = display.axes_[0].collections[0]
    corners = np.asarray(mesh.get_coordinates())
    a, b = (corners[1:, 1:] + corners[:-1, :-1]).reshape(-1, 2).T / 2
    expected = next(model.staged_predict(frame_type({"a": a, "b": b})))
    assert_array_equal(mesh.get_array().ravel(), expected)


@pytest.mark.parametrize("estimator", [None, LinearRegression()])
@pytest.mark.parametrize("n_features", [1, 2])
def test_weight_display_colors_regression_samples_by_target(estimator, n_features):
    X_subset, target = X[:, :n_features], np.sin(3 * X[:, 0])
    model = AdaBoostRegressor(estimator, n_estimators=2, random_state=0)
    model.fit(X_subset, target)
    display = SampleWeightDisplay.from_estimator(model, X_subset, target)
    assert_allclose(display.scatters_[0].get_array(), target)
    assert ">Target<" in render_svg(display)


def test_weight_display_shows_missing_as_separate_category():
    frame = pd.DataFrame({"kind": ["a", "b", None] * 4})
    labels = frame["kind"].isna()
    model = fit_classifier(frame, labels)
    display = SampleWeightDisplay.from_estimator(model, frame, labels)
    assert_array_equal(display.axes_[0].collections[0].get_array(), [[0, 0, 1]])
    assert_array_equal(
        display.scatters_[0].get_offsets()[:3].round(), [[0, 0], [1, 0], [2, 1]]
    )
    assert ">(missing or rare)<" in render_svg(display)


def test_weight_display_formats_datetime_and_duration_ticks():
    frame, labels = make_special_text_data(2)
    display = SampleWeightDisplay.from_estimator(
        fit_classifier(frame, labels), frame, labels, features=["day", "wait"], rounds=1
    )
    svg = render_svg(display)
    assert ">2021<" in svg
    assert ">1:00:00<" in svg


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_shape_curves_are_centered_shape_functions(container):
    X_padded = container(np.column_stack([X, np.ones(len(X))]))
    model = fit_classifier(X_padded)
    display = ShapeFunctionDisplay.from_estimator(model, X_padded, features=[1, 2])
    shapes = shape_functions(model, X_padded)
    function, mean = shapes.functions[1], shapes.contributions.mean(axis=0)[1]
    (line,), (unused_feature_line,) = display.lines_
    assert line.get_drawstyle() == "steps-pre"
    assert_allclose(line.get_xdata()[1:-1], function.thresholds)
    assert_allclose(line.get_ydata()[1:], function.values - mean)
    assert not unused_feature_line.get_ydata().any()
    assert len(SampleWeightDisplay.from_estimator(model, X_padded, y).axes_) == 3


def test_features_accepts_numpy_integer():
    model = fit_classifier()
    display = ShapeFunctionDisplay.from_estimator(model, X, features=np.int64(1))
    assert [function.name for function in display.functions] == ["x1"]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_names_and_labels_are_rendered_literally(n_classes):
    frame, labels = make_special_text_data(n_classes)
    model = fit_classifier(frame, labels, n_estimators=40)
    texts = [*frame.columns[:2], *frame["_kind"].dropna().unique()]
    svg = render_svg(ShapeFunctionDisplay.from_estimator(model, frame))
    classes = model.classes_ if n_classes > 2 else [f"Score for {model.classes_[1]}"]
    assert all(f">{text}<" in svg for text in [*texts, *classes])
    svg = render_svg(
        SampleWeightDisplay.from_estimator(
            model, frame, labels, features=frame.columns[:2], rounds=range(1, 7)
        )
    )
    assert all(f">{text}<" in svg for text in [*texts, *model.classes_])
    assert ": $a^$ to $b ≤ " in svg


def test_single_axes_is_subdivided_and_axes_list_is_used_directly():
    figure, (parent, *other_axes) = plt.subplots(1, 3)
    display = ShapeFunctionDisplay.from_estimator(fit_classifier(), X, ax=parent)
    assert display.figure_ is figure
    assert all(ax.bbox.x1 <= parent.bbox.x1 + 1e-6 for ax in display.axes_)
    assert list(display.plot(other_axes).axes_) == other_axes


@pytest.mark.parametrize(
    ("display_type", "options", "message"),
    [
        (ErrorCurveDisplay, {"X_test": X}, "both X_test and y_test"),
        (MarginDisplay, {"rounds": [13]}, "rounds == 13"),
        (SampleWeightDisplay, {"rounds": []}, "rounds must not be empty"),
        (SampleWeightDisplay, {"features": ["age", 0]}, "'age'"),
        (SampleWeightDisplay, {"features": [0, 0]}, "different columns"),
        (SampleWeightDisplay, {"ax": []}, "3 axes; got 0"),
    ],
)
def test_invalid_argument_raises_before_creating_figure(display_type, options, message):
    model = fit_classifier()
    with pytest.raises(ValueError, match=message):
        display_type.from_estimator(model, X, y, **options)
    assert not plt.get_fignums()
