"""Conversion of the `cv` parameter to masks of the training samples."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

from .._input import count_rows, take_rows
from .._typing import BoolArray, IndexArray
from .samples import TrainingSamples


class Fold(NamedTuple):
    training_mask: BoolArray
    validation_mask: BoolArray


def create_folds(
    cv: Any,
    X: Any,
    y: Any,
    samples: TrainingSamples,
    seed: int,
    /,
    groups: Any,
    **split_params: Any,
) -> list[Fold]:
    n_rows = count_rows(X)
    if groups is not None and np.shape(groups) != (n_rows,):
        raise ValueError(f"groups must have shape {(n_rows,)}; got {np.shape(groups)}.")
    rows: IndexArray = np.arange(n_rows)
    is_fold_count = isinstance(cv, Integral | None)
    if is_fold_count:  # Split only the rows of positive weight.
        order = samples.rows.argsort()
        X = rows = samples.rows[order]
        y = samples.labels[order]
    splitter = check_cv(cv, y, classifier=not samples.is_regression)
    if is_fold_count and groups is not None:
        groups = take_rows(groups, rows)
        splitter_class = GroupKFold if samples.is_regression else StratifiedGroupKFold
        splitter = splitter_class(splitter.get_n_splits())
    elif cv is None:  # If X is sorted, consecutive folds select a worse model.
        splitter = type(splitter)(shuffle=True, random_state=seed)

    def create_mask(indices: Any) -> BoolArray:
        row_mask = np.zeros(n_rows, bool)
        row_mask[rows[indices]] = True
        return row_mask[samples.rows]

    splits = splitter.split(X, y, groups, **split_params)
    folds = [Fold(create_mask(train), create_mask(test)) for train, test in splits]
    if not folds or not all(train.any() and test.any() for train, test in folds):
        raise ValueError(
            "cv must give at least one fold, and each fold needs training rows and "
            "validation rows with a weight above 0."
        )
    return folds
