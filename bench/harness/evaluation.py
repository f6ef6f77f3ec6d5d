"""Held-out scores of estimators on a pandas DataFrame."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from ..datasets import Dataset

MAX_ONE_HOT_CATEGORY_COUNT = 16


@dataclass(frozen=True)
class HoldoutEvaluator:
    """Scores every model on the same `split_count` random 75/25 splits."""

    dataset: Dataset
    split_count: int

    @property
    def metric(self) -> str:
        if self.dataset.is_regression:
            return "r2"
        return "roc_auc" if len(np.unique(self.dataset.y)) == 2 else "accuracy"

    def compute_score(self, model: Any, X: pd.DataFrame | None = None) -> float:
        """Return the mean score over the splits of `X`, by default `dataset.X`."""
        X, y = self.dataset.X if X is None else X, self.dataset.y
        scores = []
        for seed in range(self.split_count):
            X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The values of column.* are ignored")
                fitted_model = clone(model).fit(X_train, y_train)
            scores.append(get_scorer(self.metric)(fitted_model, X_test, y_test))
        return float(np.mean(scores))

    def compute_cleaned_score(self, model: Any) -> float:
        """Score `model` after median imputation and one-hot or target encoding."""
        counts = self.dataset.X.select_dtypes(exclude="number").nunique()
        is_one_hot = counts <= MAX_ONE_HOT_CATEGORY_COUNT
        target_encoder = TargetEncoder(
            target_type="continuous" if self.dataset.is_regression else "auto",
            cv=KFold(shuffle=True, random_state=0),
        )
        preprocessor = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), list(counts.index[is_one_hot])),
            (target_encoder, list(counts.index[~is_one_hot])),
            remainder=SimpleImputer(strategy="median"),
            sparse_threshold=0,
        )
        return self.compute_score(make_pipeline(preprocessor, model))
