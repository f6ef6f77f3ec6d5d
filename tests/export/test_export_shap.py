"""SHAP values of exported trees are additive, and equal brute-force Shapley values."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
import shap
from numpy.testing import assert_allclose

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._model.nodes import is_encoded_split
from adaboost_fast.export import encode, to_shap
from adaboost_fast.export._shap import threshold_trees
from helpers.datasets import make_mixed_frame, make_numeric_array
from helpers.estimators import make_classifier, make_tree
from helpers.model_cases import CLASSIFIER_CASES, fit_model, make_test_rows


def sum_shap_values(explainer, X):
    return explainer.shap_values(X).sum(axis=1) + explainer.expected_value


@pytest.mark.parametrize("case", CLASSIFIER_CASES)
def test_shap_values_sum_to_decision_function(case):
    model, X = fit_model(case), make_test_rows(case)
    actual = sum_shap_values(shap.TreeExplainer(to_shap(model)), encode(model, X))
    expected = model.decision_function(X)
    assert_allclose(actual.reshape(expected.shape), expected, atol=1e-12)


@pytest.mark.parametrize("has_background", [False, True])
@pytest.mark.parametrize(
    "categories", [[1, 2, 3, 4], [-0.1, 0.7, 5, 1e9], range(5, 45)], ids=str
)
def test_numeric_categories_need_no_encoding(categories, has_background):
    X, _ = make_numeric_array()
    X[:, 2] = np.take(categories, np.arange(400) % len(categories))
    y = np.nan_to_num(X[:, 0]) + 2 * (np.arange(400) % 2) > 1
    model = AdaBoostClassifier(make_tree(2), n_estimators=9, categorical_features=[2])
    model.fit(X, y)
    X[::9, 2], X[1::9, 2], X[2::9, 2] = 77, -3, np.nan
    explainer = shap.TreeExplainer(to_shap(model), X[:20] if has_background else None)
    for explainer_input in X, encode(model, X):
        actual = sum_shap_values(explainer, explainer_input)
        assert_allclose(actual, model.decision_function(X), atol=1e-6)


def test_shap_values_are_additive_if_all_categories_go_to_one_child():
    X, y = make_mixed_frame()
    model = make_classifier(4, max_depth=3).fit(X, y > 0)
    # Modify the trees before the first prediction, which caches a copy of them.
    trees = model._model.ensemble
    is_encoded = is_encoded_split(trees.nodes)
    assert is_encoded.any()
    for offset in trees.nodes["bitset_offset"][is_encoded]:
        trees.category_bitsets[offset : offset + 2] = 0
    trees.nodes["missing_go_to_left"][is_encoded] = 0
    for shap_model in to_shap(model), to_shap(model, X):
        actual = sum_shap_values(shap.TreeExplainer(shap_model), encode(model, X[:20]))
        assert_allclose(actual, model.decision_function(X[:20]), atol=1e-9)


def compute_shapley_values(evaluate_coalition, n_features):
    values = np.zeros(n_features)
    orders = list(permutations(range(n_features)))
    for order in orders:
        for index, feature in enumerate(order):
            with_feature = evaluate_coalition(order[: index + 1])
            values[feature] += with_feature - evaluate_coalition(order[:index])
    return values / len(orders)


def goes_left(node, row):
    """Evaluate the split of a scikit-learn node record."""
    value = row[node["feature"]]
    if np.isnan(value):
        return node["missing_go_to_left"]
    if node["threshold"] == -np.inf:
        return node["left_cat_bitset"][int(value) // 32] >> int(value) % 32 & 1
    return np.float32(value) <= node["threshold"]


def compute_expected_score(tree, cover, row, coalition, index=0):
    """Follow `row` at splits on features in `coalition`; elsewhere average by cover."""
    node = tree.__getstate__()["nodes"][index]
    left, right = node["left_child"], node["right_child"]
    if left < 0:
        return 2.0 if tree.value[index].argmax() else -2.0
    descend = partial(compute_expected_score, tree, cover, row, coalition)
    if node["feature"] in coalition:
        return descend(left if goes_left(node, row) else right)
    return (cover[left] * descend(left) + cover[right] * descend(right)) / cover[index]


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_target_encoded", [False, True])
def test_path_dependent_values_equal_brute_force(is_weighted, is_target_encoded):
    X, y = make_mixed_frame()
    if not is_target_encoded:  # Target encoding applies only to many categories.
        X["town"] = "town " + X["town"].str[-1]
    sample_weight = np.linspace(1, 9, len(y)) if is_weighted else np.ones(len(y))
    model = make_classifier(3, max_depth=3).fit(X, y > 0, sample_weight)
    if is_weighted or is_target_encoded:
        shap_model = to_shap(model, X, sample_weight)
    else:
        shap_model = to_shap(model)
    covers = [sample_weight @ tree.decision_path(X) for tree in model.estimators_]

    def evaluate_coalition(row, coalition):
        scores = [
            compute_expected_score(tree.tree_, cover, row, coalition)
            for tree, cover in zip(model.estimators_, covers, strict=True)
        ]
        return np.average(scores, weights=model.estimator_weights_)

    rows = encode(model, X[:6])
    actual = shap.TreeExplainer(shap_model).shap_values(rows)
    expected = [
        compute_shapley_values(partial(evaluate_coalition, row), 4) for row in rows
    ]
    assert_allclose(actual, expected, atol=1e-12)


def test_interventional_values_equal_brute_force():
    X, y = make_numeric_array()
    model = AdaBoostClassifier(make_tree(3), n_estimators=5, categorical_features=[2])
    model.fit(X, y > 0)
    background, rows = X[:30], X[30:36]

    def evaluate_coalition(row, coalition):
        intervened = np.where(np.isin(range(3), coalition), row, background)
        return model.decision_function(intervened).mean()

    explainer = shap.TreeExplainer(to_shap(model), encode(model, background))
    expected = [
        compute_shapley_values(partial(evaluate_coalition, row), 3) for row in rows
    ]
    assert_allclose(explainer.shap_values(encode(model, rows)), expected, atol=1e-6)


def test_to_shap_raises_on_regressor():
    with pytest.raises(ValueError, match=r"median.*PermutationExplainer"):
        to_shap(fit_model("regressor"))


@pytest.mark.parametrize(
    ("resample", "is_weighted"), [("auto", True), (True, False), (np.True_, False)]
)
def test_to_shap_requires_X_after_weighted_or_resampled_fit(resample, is_weighted):
    X, y = make_numeric_array()
    model = AdaBoostClassifier(resample=resample, random_state=0)
    model.fit(X, y, 1 + y if is_weighted else None)
    with pytest.raises(ValueError, match=r"Call to_shap\(model, X, sample_weight\)"):
        to_shap(model)


def test_to_shap_raises_if_X_leaves_a_leaf_empty():
    with pytest.raises(ValueError, match="every leaf"):
        to_shap(fit_model("two_classes"), make_test_rows("two_classes")[:1])


def test_to_shap_raises_on_sample_weight_without_X():
    with pytest.raises(ValueError, match="sample_weight requires X"):
        to_shap(fit_model("two_classes"), sample_weight=np.ones(400))


def test_to_shap_raises_if_categorical_splits_exceed_node_limit(monkeypatch):
    monkeypatch.setattr(threshold_trees, "MAX_NODE_COUNT", 20)
    with pytest.raises(ValueError, match=r"categorical splits.*more than 20 nodes"):
        to_shap(fit_model("trees_frame"))
