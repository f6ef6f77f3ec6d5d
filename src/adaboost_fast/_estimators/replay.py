"""Reconstruction of the inputs of an estimator's fit, for inspection."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._input import count_rows
from .._model.fitted_model import FittedModel
from .._training.replay import Replay
from .._training.samples import TrainingSamples
from .._training.validation_set import select_validation_rows
from .._typing import IndexArray
from .base_ensemble import get_fitted_model


def prepare_replay(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    *,
    include_validation_rows: bool = False,
) -> Replay:
    """By default, the rows that early stopping held out are excluded, as in the fit.

    The model does not store `learning_rate`, `loss`, `class_weight` or
    `validation_fraction`, so `estimator` must still have the values of its fit.
    """
    model = get_fitted_model(estimator)
    data, n_rows = model.encode_input(X, type(estimator).__name__), count_rows(X)
    samples, parameters = estimator._prepare_fit(y, n_rows, sample_weight)
    if model.classes is not None:
        labels = model.encode_active_labels(y, n_rows)[samples.rows]
        samples = _select_active_classes(model, samples, labels)
    if model.validation_seed is not None and not include_validation_rows:
        early_stopping = estimator._validate_early_stopping(n_rows, None)
        if early_stopping and (size := early_stopping.validation_size):
            mask = select_validation_rows(samples, size, model.validation_seed)
            samples = samples.select_rows(~mask)
    parameters = replace(parameters, algorithm=model.ensemble.algorithm)
    return Replay(model, data, n_rows, samples, parameters)


def _select_active_classes(
    model: FittedModel, samples: TrainingSamples, labels: IndexArray
) -> TrainingSamples:
    """`labels` has each sample's index among the model's active classes, or -1."""
    is_active = labels >= 0
    counts = np.bincount(labels[is_active], minlength=model.link.active_class_count)
    if not counts.all():
        label = model.link.active_class_labels.tolist()[counts.argmin()]
        raise ValueError(
            f"y has no row of the class {label!r} with a positive weight. Pass the "
            "training data, or other data that contains every class."
        )
    return samples if is_active.all() else samples.select_rows(is_active)
