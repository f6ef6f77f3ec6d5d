"""Property-based tests of the split search against the oracle, on edge-case data."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array, csr_array
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import DecisionStump
from helpers.assertions import assert_same_model
from helpers.estimators import compute_scores, make_classifier, make_regressor
from helpers.execution import run_on_each_instruction_set
from helpers.oracle import check_model, check_predictions


def draw_continuous(rng, n_rows):
    return rng.integers(-5000, 5000, n_rows) / 1000


def draw_mostly_constant(rng, n_rows, fraction, value=0):
    return np.where(rng.random(n_rows) < fraction, value, draw_continuous(rng, n_rows))


def draw_near_ties(rng, n_rows, zero_fraction):
    """Return runs of values that are under 1e-7 apart, and so cannot be split."""
    values = rng.integers(-12, 12, n_rows) * 4e-8 + rng.integers(0, 3, n_rows) / 8
    values[rng.random(n_rows) < zero_fraction] = 0
    values[0] = 1e12  # with this range, the feature is compared in float32
    return values


# Each generator takes `(rng, n_rows)` and returns one feature, or the sample weights.
FLOAT32_FEATURES = {
    "continuous": draw_continuous,
    "7 values": lambda rng, n: rng.integers(0, 7, n) / 10,
    "300 values": lambda rng, n: rng.integers(-150, 150, n),
    "binary": lambda rng, n: rng.random(n) < 0.4,
    "constant": lambda rng, n: np.full(n, 0.3),
    "zero": lambda rng, n: np.zeros(n),
    "signed zeros": lambda rng, n: rng.choice([-0.0, 0.0, 1.0, -1.0], n),
    "70% zero": partial(draw_mostly_constant, fraction=0.7),
    "95% zero": partial(draw_mostly_constant, fraction=0.95),
    "sparse binary": lambda rng, n: rng.random(n) < 0.03,
    "93% two": lambda rng, n: np.float32(draw_mostly_constant(rng, n, 0.93, value=2)),
}
NEAR_TIE_FEATURES = {
    "near ties": partial(draw_near_ties, zero_fraction=0),
    "sparse near ties": partial(draw_near_ties, zero_fraction=0.8),
}
FLOAT64_FEATURES = {
    "timestamps": lambda rng, n: 1.7e9 + rng.integers(0, 5000, n) / 100,
    "scale 1e-9": lambda rng, n: draw_continuous(rng, n) * 1e-9,
    "sparse, scale 1e-60": lambda rng, n: draw_mostly_constant(rng, n, 0.9) * 1e-60,
    "scale 1e300": lambda rng, n: draw_mostly_constant(rng, n, 0.5) * 1e300,
}
CATEGORICAL_FEATURES = {
    f"{count} categories": lambda rng, n, count=count: rng.integers(0, count, n)
    for count in (1, 3, 7, 40, 300)
}
NUMERIC_FEATURES = FLOAT32_FEATURES | FLOAT64_FEATURES
MIXED_FEATURES = NUMERIC_FEATURES | CATEGORICAL_FEATURES
ALL_FEATURES = MIXED_FEATURES | NEAR_TIE_FEATURES
SPARSE_FEATURES = [
    "95% zero",
    "sparse binary",
    "93% two",
    "sparse, scale 1e-60",
    "zero",
]

SAMPLE_WEIGHTS = {
    "equal": lambda rng, n: np.ones(n),
    "integer": lambda rng, n: rng.integers(1, 4, n).astype(float),
    "lognormal": lambda rng, n: rng.lognormal(0, 2, n),
    "scale 1e-300": lambda rng, n: rng.uniform(1, 2, n) * 1e-300,
    "scale 1e308": lambda rng, n: rng.uniform(1, 1.7, n) * 1e308,
    "log-uniform": lambda rng, n: 10.0 ** rng.uniform(-25, 0, n),
}


@dataclass
class FitCase:
    """The parameters of a data set and a model. Its repr reproduces a failure."""

    seed: int
    n_rows: int
    feature_types: list[str]
    missing_fraction: float
    n_classes: int  # 0 for regression
    noise: float
    weight_type: str
    tree_parameters: dict = field(default_factory=dict)
    boosting_parameters: dict = field(default_factory=dict)

    def make_features(self, rng):
        X = np.column_stack(
            [ALL_FEATURES[name](rng, self.n_rows) for name in self.feature_types]
        )
        missing_fractions = self.missing_fraction * rng.integers(0, 2, X.shape[1])
        is_missing = rng.random(X.shape) < missing_fractions
        is_missing[0] = False
        return np.where(is_missing, np.nan, X.astype(float))

    def make_data(self):
        rng = np.random.default_rng(self.seed)
        X = self.make_features(rng)
        # The target depends on ranks, so that features of any scale are informative.
        ranks = np.column_stack([np.unique(x, return_inverse=True)[1] for x in X.T])
        terms = np.sin(ranks / (1 + ranks.max(axis=0)) * rng.uniform(1, 9, X.shape[1]))
        y = terms.sum(axis=1).round(3) + self.noise * draw_continuous(rng, self.n_rows)
        if self.n_classes:
            y = np.quantile(y, np.sort(rng.random(self.n_classes - 1))).searchsorted(y)
        return X, y, SAMPLE_WEIGHTS[self.weight_type](rng, self.n_rows)

    def find_features(self, types):
        return [index for index, name in enumerate(self.feature_types) if name in types]

    def fit_model(self, X, y, sample_weight):
        make_model = make_classifier if self.n_classes else make_regressor
        model = make_model(4, **self.tree_parameters)
        model.set_params(categorical_features=self.find_features(CATEGORICAL_FEATURES))
        model.set_params(**self.boosting_parameters)
        try:
            return model.fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            reject()


def check_case(case):
    """Check the fit and its predictions against the oracle, on each instruction set."""
    X, y, sample_weight = case.make_data()
    model, *other_models = run_on_each_instruction_set(
        lambda: case.fit_model(X, y, sample_weight)
    )
    for other_model in other_models:
        assert_same_model(other_model, model)
    float64_features = case.find_features(FLOAT64_FEATURES)
    check_model(model, X, y, sample_weight, float64_features=float64_features)

    X_unseen = case.make_features(np.random.default_rng(case.seed + 1))
    X_unseen[::7, ::2] = np.nan
    X_test = np.vstack([X[:100], X_unseen[:100]])
    check_predictions(model, X_test)
    expected, *other_scores = run_on_each_instruction_set(
        lambda: compute_scores(model, X_test)
    )
    for actual in other_scores:
        assert_array_equal(actual, expected)


def sample_from(*values):
    return st.sampled_from(values)


def build_cases(
    feature_pool,
    *,
    is_regression=False,
    tree=frozendict(),
    optional_tree=None,
    boosting=frozendict(),
    **overrides,
):
    """Return a strategy for `FitCase`.

    `tree`, `optional_tree` and `boosting` map parameter names to strategies, and
    `overrides` replaces the strategies of the other fields.
    """
    if not is_regression:
        tree = {"criterion": sample_from("gini", "entropy"), **tree}
    boosting = {"learning_rate": sample_from(1.0, 0.1, 1.9), **boosting}
    strategies = {
        "seed": st.integers(0, 2**31),
        "n_rows": sample_from(300, 1, 2, 3, 9, 20, 65, 130, 700, 2500),
        "feature_types": st.lists(sample_from(*feature_pool), min_size=1, max_size=12),
        "missing_fraction": sample_from(0, 0, 0.02, 0.3, 0.95),
        "n_classes": st.just(0) if is_regression else sample_from(2, 2, 3, 5, 12),
        "noise": sample_from(0.1, 0, 1),
        "weight_type": sample_from(*SAMPLE_WEIGHTS),
        "tree_parameters": st.fixed_dictionaries(dict(tree), optional=optional_tree),
        "boosting_parameters": st.fixed_dictionaries(boosting),
    }
    return st.builds(FitCase, **strategies | overrides)


TREE_DEPTH = {"max_depth": sample_from(2, 3, 5)}
ANY_DEPTH = {"max_depth": sample_from(1, 2, 4)}
CONSTRAINTS = {
    "min_samples_leaf": sample_from(2, 5, 0.1),
    "min_samples_split": sample_from(5, 0.3),
    "min_weight_fraction_leaf": sample_from(0.01, 0.2, 0.5),
    "min_impurity_decrease": sample_from(1e-3, 0.02),
    "max_leaf_nodes": sample_from(2, 3, 9),
    "max_features": sample_from(1, 2, "sqrt", "log2", 0.7),
}
CASE_STRATEGIES = {
    "stumps": build_cases(NUMERIC_FEATURES),
    "constrained stumps": build_cases(MIXED_FEATURES, optional_tree=CONSTRAINTS),
    "error criterion": build_cases(
        MIXED_FEATURES, boosting={"estimator": st.just(DecisionStump("error"))}
    ),
    "trees": build_cases(NUMERIC_FEATURES, tree=TREE_DEPTH),
    "constrained trees": build_cases(
        MIXED_FEATURES, tree=TREE_DEPTH, optional_tree=CONSTRAINTS
    ),
    "unlimited depth": build_cases(
        NUMERIC_FEATURES, tree={"max_depth": st.none()}, n_rows=sample_from(5, 40, 150)
    ),
    "class weights": build_cases(
        FLOAT32_FEATURES,
        tree=ANY_DEPTH | {"class_weight": st.just("balanced")},
        optional_tree=CONSTRAINTS,
    ),
    "resampled": build_cases(
        MIXED_FEATURES,
        tree=ANY_DEPTH,
        optional_tree=CONSTRAINTS,
        boosting={"resample": st.just(True)},
    ),
    "categories": build_cases([*CATEGORICAL_FEATURES, "continuous"], tree=ANY_DEPTH),
    "categories declared on the tree": build_cases(
        CATEGORICAL_FEATURES,
        tree=ANY_DEPTH | {"categorical_features": st.just([0, 1])},
        boosting={"categorical_features": st.just("from_dtype")},
        feature_types=st.lists(
            sample_from(*CATEGORICAL_FEATURES), min_size=2, max_size=2
        ),
    ),
    "near ties": build_cases(["near ties", "7 values"], tree=TREE_DEPTH),
    "sparse near ties": build_cases(["sparse near ties", "7 values"], tree=TREE_DEPTH),
    "many sparse features": build_cases(
        SPARSE_FEATURES,
        tree=ANY_DEPTH,
        optional_tree=CONSTRAINTS,
        feature_types=st.lists(
            sample_from(*SPARSE_FEATURES, "continuous"), min_size=35, max_size=45
        ),
        n_rows=sample_from(60, 400),
        missing_fraction=sample_from(0, 0.02),
    ),
    "regression": build_cases(
        NUMERIC_FEATURES,
        is_regression=True,
        tree=ANY_DEPTH,
        boosting={"loss": sample_from("linear", "square", "exponential")},
    ),
    "constrained regression": build_cases(
        MIXED_FEATURES, is_regression=True, tree=ANY_DEPTH, optional_tree=CONSTRAINTS
    ),
    "regression on categories": build_cases(
        CATEGORICAL_FEATURES, is_regression=True, tree=ANY_DEPTH
    ),
    "regression on near ties": build_cases(
        NEAR_TIE_FEATURES, is_regression=True, tree=TREE_DEPTH
    ),
}


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.filterwarnings("ignore:The values of column.* are ignored")
@pytest.mark.parametrize("name", CASE_STRATEGIES)
@given(data=st.data())
def test_every_split_is_optimal(name, data):
    check_case(data.draw(CASE_STRATEGIES[name]))


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(
    case=st.booleans().flatmap(
        lambda is_regression: build_cases(
            NUMERIC_FEATURES | NEAR_TIE_FEATURES,
            is_regression=is_regression,
            tree=ANY_DEPTH,
            optional_tree=CONSTRAINTS,
        )
    ),
    container=sample_from(csr_array, csc_array),
)
def test_sparse_input_gives_the_same_splits_as_dense_input(case, container):
    X, y, sample_weight = case.make_data()
    sample_weight[1::5] = 0
    expected = case.fit_model(X, y, sample_weight)
    actual = clone(expected).fit(container(X), y, sample_weight)
    # The weights round differently, since a stump updates the rows that are stored.
    fields = ["feature", "threshold", "missing_go_to_left", "sample_count"]
    assert_array_equal(
        actual._model.ensemble.nodes[fields], expected._model.ensemble.nodes[fields]
    )
    assert_allclose(actual.estimator_errors_, expected.estimator_errors_, rtol=1e-9)
    assert_array_equal(compute_scores(actual, container(X)), compute_scores(actual, X))


@pytest.mark.parametrize("n_classes", [0, 3], ids=["regression", "classification"])
def test_small_nodes_skip_high_cardinality_features(n_classes):
    case = FitCase(
        seed=0,
        n_rows=1200,
        feature_types=["300 categories", "continuous", "7 categories"],
        missing_fraction=0,
        n_classes=n_classes,
        noise=1,
        weight_type="equal",
        tree_parameters={"max_depth": 12},
    )
    check_case(case)


def test_many_sparse_features_with_values_near_zero_are_split():
    """There are too many such features to densify, so the rest use float64."""
    n_rows, n_features = 20_000, 400
    rows = np.arange(2 * n_features)
    X = csr_array(
        (np.tile([5e-8, 1], n_features), (rows, rows // 2)), (n_rows, n_features)
    )
    y = np.isin(np.arange(n_rows), [1, rows[-1]])
    assert make_classifier(1, max_depth=2).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize("min_samples_leaf", [1, 5])
def test_groups_of_binary_features_equal_the_oracle(n_classes, min_samples_leaf):
    tree_parameters = {"max_depth": 3, "min_samples_leaf": min_samples_leaf}
    feature_types = ["binary"] * 13
    check_case(
        FitCase(0, 900, feature_types, 0, n_classes, 0.1, "lognormal", tree_parameters)
    )


@pytest.mark.parametrize("value_count", [12, 5000])
@pytest.mark.parametrize("class_count", [2, 5])
def test_gains_that_tie_in_single_precision_are_compared_exactly(
    class_count, value_count
):
    """The features differ only in rows of a billionth of the others' weight."""
    rng = np.random.default_rng(0)
    values = rng.integers(value_count, size=3000)
    y = (values * class_count // value_count + (rng.random(3000) < 0.4)) % class_count
    X = np.tile(values[:, np.newaxis], 20)
    X[:300] = rng.integers(value_count, size=(300, 20))
    weights = np.where(np.arange(3000) < 300, 1e-9, 1)
    reference = DecisionTreeClassifier(max_depth=1).fit(X, y, weights).tree_

    for model in run_on_each_instruction_set(
        lambda: make_classifier(1).fit(X, y, weights)
    ):
        assert model.estimators_[0].tree_.feature[0] == reference.feature[0]
