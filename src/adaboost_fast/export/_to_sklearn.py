"""Conversion to scikit-learn's AdaBoost estimators."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
lazy from sklearn import ensemble
lazy from sklearn.compose import ColumnTransformer
lazy from sklearn.preprocessing import OrdinalEncoder

from .._estimators import get_fitted_model
from .._input import Schema, format_column_name, get_category_sort_key
from .._model.fitted_model import FittedModel
from .._model.generic_ensemble import GenericEnsemble
lazy from .._sklearn_compat.trees import build_sklearn_trees


def to_sklearn(model: Any) -> Any:
    """Convert a model to scikit-learn's AdaBoost, without refitting.

    The result depends only on scikit-learn. Like any scikit-learn AdaBoost estimator,
    it raises ValueError if X contains NaN.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor of this package.

    Returns
    -------
    converted : sklearn.ensemble.AdaBoostClassifier or AdaBoostRegressor
        A fitted estimator with the same predictions.

    Raises
    ------
    ValueError
        If scikit-learn cannot represent the model.
    """
    fitted_model = get_fitted_model(model)
    _check_convertible(fitted_model)
    if isinstance(fitted_model.ensemble, GenericEnsemble):
        estimators = deepcopy(list(fitted_model.ensemble.estimators))
        base_estimator = clone(fitted_model.base_estimator)
    else:
        preprocessor = _build_preprocessor(fitted_model.schema)
        estimators = build_sklearn_trees(fitted_model, preprocessor)
        base_estimator = clone(estimators[0]).set_params(random_state=None)

    cv_results = fitted_model.cv_results or {}
    learning_rate = cv_results.get("learning_rate") or model.learning_rate
    parameters = {
        "estimator": base_estimator,
        "n_estimators": fitted_model.requested_round_count,
        "learning_rate": learning_rate,
        "random_state": deepcopy(model.random_state),
    }
    if fitted_model.classes is None:
        converted = ensemble.AdaBoostRegressor(**parameters, loss=model.loss)
    else:
        converted = ensemble.AdaBoostClassifier(**parameters)
        converted.classes_ = fitted_model.classes.copy()
        converted.n_classes_ = len(fitted_model.classes)
    converted.estimator_, converted.estimators_ = base_estimator, estimators
    for name in "estimator_weights_", "estimator_errors_", "feature_names_in_":
        if hasattr(model, name):
            setattr(converted, name, getattr(model, name).copy())
    converted.n_features_in_ = fitted_model.schema.n_features
    return converted


def _check_convertible(model: FittedModel) -> None:
    algorithm = model.ensemble.algorithm
    if not algorithm.is_in_sklearn:
        unsupported = f"algorithm={algorithm.name!r}"
    elif model.temperature != 1:
        unsupported = f"probability calibration (temperature_={model.temperature:g})"
    elif model.classes is not None and model.link.has_inactive_classes:
        unsupported = "excluding classes with zero weight"
    else:
        return
    raise ValueError(
        "Cannot convert the model: scikit-learn's AdaBoost does not support "
        f"{unsupported}."
    )


def _build_preprocessor(schema: Schema) -> ColumnTransformer | None:
    """Return a fitted transformer that produces the category codes of `schema`."""
    if not schema.columns:
        return None
    categories = {
        feature: _list_categories(schema, feature) for feature in sorted(schema.columns)
    }
    encoder = OrdinalEncoder(
        categories=list(categories.values()),
        handle_unknown="use_encoded_value",
        unknown_value=np.nan,
    )
    is_categorical = schema.categorical_mask
    transformer = ColumnTransformer(
        [
            ("categorical", encoder, is_categorical),
            ("numerical", "passthrough", ~is_categorical),
        ]
    ).set_output(transform="default")
    # OrdinalEncoder casts its categories to the dtype of the X passed to fit.
    has_strings = any(type(values[0]) is str for values in categories.values())
    X = np.zeros((1, schema.n_features), object if has_strings else np.float64)
    for feature, values in categories.items():
        X[0, feature] = values[0]
    return transformer.fit(X)


def _list_categories(schema: Schema, feature: int) -> list[Any]:
    """Return the categories of `feature`, if OrdinalEncoder supports them."""
    column = schema.get_column(feature)
    categories = list(column.categories) or [""]
    are_strings = all(type(category) is str for category in categories)
    are_numbers = all(isinstance(category, int | float) for category in categories)
    if column.is_categorical and (
        are_strings
        or (are_numbers and categories == sorted(categories, key=get_category_sort_key))
    ):
        return categories
    name = format_column_name(schema.feature_names, feature)
    raise ValueError(
        f"Cannot convert column {name}: scikit-learn's AdaBoost supports only numeric "
        "features, string categories and numeric categories in increasing order."
    )
