"""ONNX graphs match the estimator, in the reference evaluator and in onnxruntime.

The onnxruntime cases are skipped unless ONNXRUNTIME_PYTHON is the path of an
interpreter that has onnxruntime installed.
"""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx.reference import ReferenceEvaluator
from sklearn import ensemble
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.export import encode, from_sklearn, make_onnx_inputs, to_onnx
from helpers.assertions import assert_same_predictions
from helpers.datasets import make_mixed_frame, make_numeric_array
from helpers.estimators import (
    compute_predictions,
    make_classifier,
    make_regressor,
    make_tree,
)
from helpers.model_cases import MODEL_CASES, fit_model, make_test_rows


@pytest.fixture(scope="module", params=["reference", "onnxruntime"])
def run_graph(request):
    if request.param == "reference":
        yield lambda graph, inputs: ReferenceEvaluator(graph).run(None, inputs)
        return
    if "ONNXRUNTIME_PYTHON" not in os.environ:
        pytest.skip("ONNXRUNTIME_PYTHON is not set")
    with subprocess.Popen(
        [
            os.environ["ONNXRUNTIME_PYTHON"],
            Path(__file__).with_name("run_onnxruntime.py"),
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
    ) as process:

        def run_in_subprocess(graph, inputs):
            pickle.dump((graph.SerializeToString(), inputs), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield run_in_subprocess


def assert_graph_matches_model(run_graph, model, X, inputs, dtype=None):
    graph = to_onnx(model, dtype=dtype)
    onnx.checker.check_model(graph, full_check=True)
    op_types = [node.op_type for node in graph.graph.node]
    assert op_types.count("TreeEnsemble") == 1
    assert len(op_types) < 30
    output_names = [output.name for output in graph.graph.output]
    actual = dict(zip(output_names, run_graph(graph, inputs), strict=True))
    assert_same_predictions(actual, compute_predictions(model, X))


def make_mixed_frame_inputs(frame):
    string_inputs = {
        name: frame[name].astype(object).fillna("").to_numpy()
        for name in ("town", "size")
    }
    return {"X": frame[["number", "count"]].to_numpy(np.float32), **string_inputs}


@pytest.mark.parametrize("case", MODEL_CASES)
def test_outputs_match_prediction_methods(run_graph, case):
    X = make_test_rows(case)
    if "frame" in case:
        inputs = make_mixed_frame_inputs(X)
    else:
        X[::9, 2], X[::11, 2] = 17, np.nan
        inputs = {"X": X if case == "precise" else X.astype(np.float32)}
    assert_graph_matches_model(run_graph, fit_model(case), X, inputs)


@pytest.mark.parametrize("case", ["three_classes", "regressor"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_outputs_match_within_one_ulp_of_thresholds(run_graph, case, dtype):
    model = fit_model(case)
    nodes = model._model.ensemble.nodes
    rng, columns = np.random.default_rng(0), []
    for feature in range(3):
        splits = nodes[(nodes["feature"] == feature) & np.isfinite(nodes["threshold"])]
        values = np.concatenate([splits["threshold"], splits["midpoint"]]).astype(dtype)
        above, below = np.nextafter(values, np.inf), np.nextafter(values, -np.inf)
        columns.append(rng.choice(np.concatenate([values, above, below]), 1000))
    X = np.column_stack(columns)
    assert_graph_matches_model(run_graph, model, X, {"X": X}, dtype)


def test_outputs_match_for_deep_trees_with_many_categories(run_graph):
    X, y = make_mixed_frame(3000)
    X["town"] += (X.index % 5).astype(str)
    model = make_classifier(4, max_depth=8).fit(X, y)
    X = X[:500]
    assert_graph_matches_model(run_graph, model, X, make_mixed_frame_inputs(X))


def test_outputs_match_for_sklearn_trees_in_best_first_order(run_graph):
    X, y = make_numeric_array()
    X = np.nan_to_num(X).astype(np.float32)
    tree = make_tree(None, max_leaf_nodes=12, categorical_features=[1, 2])
    sklearn_model = ensemble.AdaBoostClassifier(tree, n_estimators=5, random_state=0)
    model = from_sklearn(sklearn_model.fit(X, y > 0))
    assert_graph_matches_model(run_graph, model, X, {"X": X})


def test_outputs_match_with_datetimes_booleans_and_name_collision(run_graph):
    frame, y = make_mixed_frame()
    X = pd.DataFrame(
        {
            "predict": frame["town"].fillna("none"),
            "when": pd.Timestamp("2024") + pd.to_timedelta(frame["number"], "min"),
            "flag": frame["size"] > "M",
        }
    )
    model = AdaBoostClassifier(make_tree(3), n_estimators=5).fit(X, y)
    numeric_input = {"X": np.column_stack([encode(model, X)[:, 1], X["flag"]])}
    string_input = {"predict_": X["predict"].to_numpy()}
    assert_graph_matches_model(run_graph, model, X, numeric_input | string_input)
    X = X[["predict"]]
    assert_graph_matches_model(run_graph, model.fit(X, y), X, string_input)


def test_categorical_splits_that_differ_only_in_leaf_class_are_not_merged(run_graph):
    X = pd.DataFrame({"kind": np.repeat(list("abc"), [10, 30, 20])})
    model = AdaBoostClassifier(make_tree(2)).fit(X, np.repeat([0, 1, 2], [10, 30, 20]))
    inputs = {"kind": X["kind"].to_numpy(object)}
    assert_graph_matches_model(run_graph, model, X, inputs)


def test_pooled_integer_categories_stay_in_numeric_input(run_graph):
    X = np.column_stack([np.arange(60), np.arange(60) % 7]).astype(np.float32)
    with pytest.warns(UserWarning, match="ignored"):
        model = AdaBoostClassifier(categorical_features=[0]).fit(X, X[:, 1] % 3)
    assert_graph_matches_model(run_graph, model, X, {"X": X})


def test_make_onnx_inputs_parses_raw_strings(run_graph):
    X = pd.DataFrame(
        {
            "X": pd.Series(["None", None, "nan", "clerk"] * 10, dtype=object),
            "price": [f"${index},500" for index in range(1, 41)],
        }
    )
    y = np.arange(40) % 4 + np.arange(40) // 30
    model = AdaBoostClassifier(make_tree(3)).fit(X, y)
    X.loc[3, "X"] = " Clerk"
    assert_graph_matches_model(run_graph, model, X, make_onnx_inputs(model, X))


def make_random_frame(rng, row_count, category_counts, missing_fraction):
    columns = {"number": rng.integers(5, size=row_count) / 3}
    for index, count in enumerate(category_counts):
        codes = rng.integers(count, size=row_count)
        columns[f"c{index}"] = pd.Categorical(
            codes if index == 1 else [f"k{code}" for code in codes], ordered=index == 2
        )
    frame = pd.DataFrame(columns)
    return frame.mask(rng.random(frame.shape) < missing_fraction)


@pytest.mark.filterwarnings("ignore:The values of column.* are ignored")
@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**31),
    class_count=st.sampled_from([3, 2, 5, 12, 1, 0]),  # 0 is regression
    algorithm=st.sampled_from(["SAMME", "SAMME.R"]),
    max_depth=st.sampled_from([2, 1, 3, 7]),
    category_counts=st.lists(
        st.sampled_from([5, 3, 12, 29, 40, 150]), min_size=1, max_size=3
    ),
    missing_fraction=st.sampled_from([0, 0.2]),
    min_impurity_decrease=st.sampled_from([0, 0, 0.02, 0.1]),  # for single-leaf trees
)
def test_outputs_match_for_random_models(
    run_graph,
    seed,
    class_count,
    algorithm,
    max_depth,
    category_counts,
    missing_fraction,
    min_impurity_decrease,
):
    rng = np.random.default_rng(seed)
    X = make_random_frame(rng, 200, category_counts, missing_fraction)
    # With one informative column, a tree splits on it repeatedly.
    informative = rng.permutation(X.columns)[: rng.choice([1, 1, 4])]
    y = sum(rng.normal(size=200)[pd.factorize(X[name])[0]] for name in informative)
    options = {"max_depth": max_depth, "min_impurity_decrease": min_impurity_decrease}
    model = make_regressor(6, **options)
    if class_count:
        quantiles = rng.random(class_count - 1).cumsum() / class_count
        y = np.quantile(y, quantiles).searchsorted(y)
        model = make_classifier(6, **options).set_params(algorithm=algorithm)
    model.fit(X, y)
    X_test = make_random_frame(rng, 40, [count + 1 for count in category_counts], 0.2)
    inputs = make_onnx_inputs(model, X_test)
    assert_graph_matches_model(run_graph, model, X_test, inputs)


def test_outputs_match_for_single_leaf_tree_after_stump(run_graph):
    X = np.repeat([0, 1], [30, 10]).astype(np.float32)[:, np.newaxis]
    y = np.repeat([0, 1, 2, 0], [18, 12, 9, 1])
    model = make_classifier(8, min_impurity_decrease=0.15).fit(X, y)
    assert {tree.tree_.node_count for tree in model.estimators_} == {1, 3}
    assert_graph_matches_model(run_graph, model, X, {"X": X})


@pytest.mark.parametrize(
    ("case", "dtype", "message"),
    [
        ("precise", np.float32, "float32 has insufficient precision for column 0"),
        ("regressor", np.float16, "float32 or float64"),
    ],
)
def test_to_onnx_raises_on_invalid_dtype(case, dtype, message):
    with pytest.raises(ValueError, match=message):
        to_onnx(fit_model(case), dtype=dtype)


def test_to_onnx_raises_on_generic_base_estimator():
    X = np.arange(40.0).reshape(-1, 1)
    model = AdaBoostClassifier(GaussianNB()).fit(X, X[:, 0] > 9)
    with pytest.raises(ValueError, match=r"GaussianNB\(\), which uses its own fit"):
        to_onnx(model)


def test_to_onnx_raises_on_datetime_labels():
    model = AdaBoostClassifier().fit([[0], [1]], np.arange(2).astype("M8[D]"))
    with pytest.raises(ValueError, match="only numeric and string class labels"):
        to_onnx(model)


def test_to_onnx_raises_on_categories_of_mixed_types():
    model = AdaBoostClassifier().fit(pd.DataFrame({"a": ["x", 1] * 20}), [0, 1] * 20)
    with pytest.raises(ValueError, match=r"column 'a'.*must be all strings"):
        to_onnx(model)


def test_to_onnx_raises_on_sklearn_estimator():
    with pytest.raises(TypeError, match="from_sklearn"):
        to_onnx(ensemble.AdaBoostClassifier())
