"""The models in `data/saved_models`, saved as files and pickles per format version.

Run this module once, with the release that introduces a format, to write its fixtures.
Never regenerate existing fixtures: they represent the files that users have saved.
"""

import json
import pickle

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
    DecisionStump,
)
from adaboost_fast._storage.state import FORMAT_VERSION
from helpers.estimators import CV_PARAMETERS, compute_predictions, make_tree
from helpers.paths import FIXTURE_DIRECTORY

ATTRIBUTES = (
    "best_params_",
    "best_score_",
    "cv_scores_",
    "estimator_errors_",
    "estimator_weights_",
    "feature_importances_",
    "n_iter_no_change",
    "stop_reason_",
    "temperature_",
    "validation_score_",
)


def make_numeric_data(rng, row_count):
    X = rng.normal(size=(row_count, 3))
    return X, X.sum(axis=1)


def make_categorical_data(rng, row_count):
    number = rng.normal(size=row_count)
    town, size = rng.randint(40, size=row_count), rng.randint(3, size=row_count)
    frame = pd.DataFrame(
        {
            "number": number,
            "town": [f"town {code}" if code else None for code in town],
            "size": pd.Categorical.from_codes(size, ["S", "M", "L"], ordered=True),
            "shop": pd.Categorical(town % 4 * 10),
        }
    )
    return frame, number + town % 3 + size + town % 2 - 2.5


def make_text_data(rng, row_count):
    """Return one string column for each text format that version 2 parses."""
    uniforms = rng.rand(10, row_count)
    amounts = [pd.Series(uniform * 5000 - 1000).round(2) for uniform in uniforms]
    seconds = [pd.to_timedelta((uniform * 9e7).round(), "s") for uniform in uniforms]
    dates = [pd.Series(pd.Timestamp("2020-01-01") + offset) for offset in seconds]
    swap_separators = str.maketrans(",.", ".,")
    frame = pd.DataFrame(
        {
            "plain": amounts[0].astype(str).where(amounts[0] > -500, "#DIV/0!"),
            "dollars": amounts[1].map("${:,.2f}".format),
            "euros": amounts[2].map("{:,.2f} €".format).str.translate(swap_separators),
            "mixed symbols": rng.choice(["$", "£", ""], row_count)
            + amounts[3].astype(str),
            "mixed separators": [
                str(amount).replace(".", separator)
                for amount, separator in zip(amounts[4], ",." * row_count, strict=False)
            ],
            "day first": dates[5].dt.strftime("%d.%m.%Y"),
            "month first": dates[6].dt.strftime("%m/%d/%Y %I:%M %p"),
            "ISO": dates[7].dt.strftime("%Y-%m-%dT%H:%M:%S.25+01:00"),
            "time": dates[8].dt.strftime("%H:%M"),
            "duration": seconds[9].astype(str),
        }
    )
    return frame, uniforms.sum(axis=0) - 5


def make_format_3_text_data(rng, row_count):
    """Return one string column for each text format that version 3 adds."""
    uniforms = rng.rand(5, row_count)
    amounts = [pd.Series(uniform * 5000 - 1000).round(2) for uniform in uniforms]
    days = [
        pd.Series(pd.to_datetime((uniform * 25_000).round() - 9000, unit="D"))
        for uniform in uniforms
    ]
    frame = pd.DataFrame(
        {
            "unit": amounts[0].map("{} bhp".format),
            "comma": amounts[1].astype(str).str.replace(".", ","),
            "month name": days[2].dt.strftime("%b %d, %Y"),
            "short year": days[3].dt.strftime("%d-%b-%y"),
            "year first": days[4].dt.strftime("%y/%m/%d"),
            "empty": np.nan,
        }
    )
    return frame, uniforms.sum(axis=0) - 2.5


# Fixture name: (estimator, function that returns X and a continuous target).
MODELS = {
    "numeric": (AdaBoostClassifier(), make_numeric_data),
    "numeric_regressor": (AdaBoostRegressor(), make_numeric_data),
    "categorical": (AdaBoostClassifier(make_tree(3)), make_categorical_data),
    "categorical_regressor": (AdaBoostRegressor(), make_categorical_data),
    "text_formats": (
        AdaBoostClassifier(make_tree(4), algorithm="SAMME.R"),
        make_text_data,
    ),
    "format_3_text": (AdaBoostClassifier(make_tree(4)), make_format_3_text_data),
    "early_stopping": (AdaBoostClassifier(early_stopping=True), make_numeric_data),
    "early_stopping_regressor": (
        AdaBoostRegressor(early_stopping=True),
        make_numeric_data,
    ),
    "classifier_cv": (AdaBoostClassifierCV(**CV_PARAMETERS), make_categorical_data),
    "regressor_cv": (AdaBoostRegressorCV(**CV_PARAMETERS), make_categorical_data),
    "generic_estimator": (AdaBoostClassifier(GaussianNB()), make_numeric_data),
    "stump": (DecisionStump(), make_categorical_data),
}


def make_training_data(name):
    _, make_data = MODELS[name]
    X, signal = make_data(np.random.RandomState(0), 400)
    return X, signal if "regressor" in name else np.digitize(signal, [-0.5, 0.5])


def make_test_table(name):
    _, make_data = MODELS[name]
    return make_data(np.random.RandomState(1), 20)[0]


def compute_outputs(model, name):
    """Return the predictions and the public attributes, as JSON-compatible values."""
    outputs = compute_predictions(model, make_test_table(name))
    outputs |= {key: getattr(model, key) for key in ATTRIBUTES if hasattr(model, key)}
    return {key: np.asarray(value).tolist() for key, value in outputs.items()}


def write_fixtures(output_directory):
    output_directory.mkdir(parents=True)
    expected = {}
    for name, (model, _) in MODELS.items():
        if name == "text_formats":  # Format 3 allows only one text format per column.
            continue
        if name != "stump":
            model.set_params(n_estimators=6)
        model.set_params(random_state=0).fit(*make_training_data(name))
        expected[name] = compute_outputs(model, name)
        (output_directory / f"{name}.pickle").write_bytes(pickle.dumps(model))
        if name not in {"generic_estimator", "stump"}:
            model.save(output_directory / f"{name}.adaboost")
    # A pickled tree of `estimators_` names the schema classes by their paths.
    tree = MODELS["categorical"][0].estimators_[0]
    (output_directory / "categorical.tree").write_bytes(pickle.dumps(tree))
    expected["tree"] = tree.predict(make_test_table("categorical")).tolist()
    (output_directory / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    write_fixtures(FIXTURE_DIRECTORY / f"version_{FORMAT_VERSION}" / "models")
