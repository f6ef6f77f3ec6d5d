"""Valid but probably unintended input causes a warning."""

import numpy as np
import pandas as pd
import pytest

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV
from input.encoding_helpers import LABELS, NUMBERS


def test_used_column_with_no_known_category_warns():
    X = pd.DataFrame({"job": np.where(LABELS, "clerk", "nurse"), "unused": "a"})
    model = AdaBoostClassifier().fit(X, LABELS)
    for X_without_warning in (
        X.assign(unused="b"),
        X.assign(job=None),
        X.assign(job="cook")[:49],
    ):
        assert len(model.predict(X_without_warning)) == len(X_without_warning)
    with pytest.warns(UserWarning, match="column 'job'.*50 rows.*'cook'"):
        model.predict(X.assign(job="cook")[:50])


def test_labels_that_differ_in_case_stay_distinct_with_a_warning():
    with pytest.warns(UserWarning, match="'Yes' and 'yes '"):
        model = AdaBoostClassifier().fit([[0], [1], [2]], ["Yes", "yes ", "no"])
    assert model.n_classes_ == 3


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(),
        AdaBoostClassifier(early_stopping=True),
        AdaBoostClassifierCV(n_estimators=2),
    ],
)
def test_columns_of_ids_are_ignored_with_one_warning(model):
    ids = [f"user {index}" for index in range(200)]
    X = pd.DataFrame({"name": ids, "x": NUMBERS, "email": ids, "empty": None})
    with pytest.warns(
        UserWarning, match="columns 'name', 'email' of X are ign"
    ) as caught:
        model.fit(X, LABELS)
    assert len(caught) == 1
    assert model.score(X, LABELS) > 0.98
