"""Incremental validation scores of a growing ensemble."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer

from .._core.predict._validation_loss import ValidationLoss
from .._model.fitted_model import FittedModel
from .._model.link import PredictionMethod
from .._model.predictors import RoundUpdates
from .._typing import FloatArray
from .samples import TrainingSamples
from .validation_set import ValidationSet, compute_label_smoothing


@dataclass(frozen=True)
class Scoring:
    scorer: str | Callable[..., float]  # the `scoring` parameter
    # Wraps a model in the estimator that a scikit-learn scorer receives.
    create_estimator: Callable[[FittedModel], Any]
    is_calibrated: bool = False  # whether the final model will have a temperature


class Scorer(ABC):
    """Scores each round once. Higher scores are better."""

    def __init__(
        self, validation: ValidationSet, training_samples: TrainingSamples
    ) -> None:
        self._validation, self._training_samples = validation, training_samples
        self._scored_round_count = 0

    def score_new_rounds(self, model: FittedModel) -> FloatArray:
        """Return the score after each round of `model` that has not been scored."""
        start, self._scored_round_count = self._scored_round_count, len(model.ensemble)
        if start == len(model.ensemble):
            return np.empty(0)
        return self._score_rounds(model, start)

    @abstractmethod
    def score_constant(self, model: FittedModel) -> float:
        """Return the score of the training mean, majority class or class prior."""

    @abstractmethod
    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray: ...

    @cached_property
    def _training_mean(self) -> Any:
        """The mean target, or each class's fraction of the weight."""
        samples = self._training_samples
        weights = samples.weights / samples.weights.max()
        weights /= weights.sum()
        if samples.targets is None:
            return np.bincount(samples.labels, weights)
        return np.einsum("i,i", samples.targets, weights)

    @cached_property
    def _validation_loss(self) -> ValidationLoss:
        class_count = self._training_samples.active_class_count
        return self._validation.create_validation_loss(
            class_count, len(self._validation)
        )

    def _iterate_updates(
        self, model: FittedModel, start: int
    ) -> Iterator[RoundUpdates]:
        predictor = model.slice_rounds(start, len(model.ensemble)).sum_predictor
        return predictor.iterate_updates(self._validation.data, self._validation.n_jobs)

    def _iterate_predictions(
        self, model: FittedModel, start: int, fit_temperature: bool = False
    ) -> Iterator[FloatArray]:
        """Yield predicted targets, or a classifier's [output, row] raw predictions."""
        if self._training_samples.is_regression:
            data, n_jobs = self._validation.data, self._validation.n_jobs
            yield from model.median_predictor.staged_predict(data, n_jobs, start)
            return
        for leaves, offsets, outputs, scores in self._iterate_updates(model, start):
            for index in range(len(leaves)):
                self._validation_loss.add_rounds(
                    leaves[index : index + 1],
                    offsets[index:],
                    outputs,
                    scores,
                    fit_temperature,
                )
                yield self._validation_loss.raw_predictions


class AccuracyScorer(Scorer):
    def score_constant(self, model: FittedModel) -> float:
        is_correct = self._validation.y_true == self._training_mean.argmax()
        return np.average(is_correct, weights=self._validation.weights)

    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray:
        validation, ensemble = self._validation, model.ensemble
        if not start:
            self._raw_predictions = np.zeros((ensemble.output_count, len(validation)))
        predictor = model.slice_rounds(start, len(ensemble)).sum_predictor
        correct_weights = predictor.compute_staged_correct_weight(
            validation.data,
            self._raw_predictions,
            validation.y_true,
            validation.weights,
            validation.n_jobs,
        )
        return correct_weights / validation.weights.sum()


class LogLossScorer(Scorer):
    """The negative log loss, at the temperature that minimizes it."""

    def score_constant(self, model: FittedModel) -> float:
        validation, log_prior = self._validation, np.log(self._training_mean)
        weights = np.where(validation.y_true >= 0, validation.weights, 0)
        smoothing = compute_label_smoothing(len(validation))
        log_likelihood = np.einsum("i,i", log_prior[validation.y_true], weights)
        log_likelihood /= weights.sum()
        return (1 - smoothing) * log_likelihood + smoothing * log_prior.mean()

    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray:
        if self._training_samples.active_class_count == 1:
            return np.zeros(len(model.ensemble) - start)
        losses = [
            self._validation_loss.add_rounds(*batch, fit_scale=True)
            for batch in self._iterate_updates(model, start)
        ]
        return -np.concatenate(losses)


class SquaredErrorScorer(Scorer):
    """The squared error as R², so that `tol` does not depend on the scale of y."""

    def score_constant(self, model: FittedModel) -> float:
        return self._compute_r2([self._training_mean])[0]

    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray:
        return self._compute_r2(self._iterate_predictions(model, start))

    def _compute_r2(self, stages: Iterable[FloatArray]) -> FloatArray:
        y_true, weights = self._validation.y_true, self._validation.weights
        scale = np.abs(y_true).max() or 1  # keeps the squares finite
        y_true, weights = y_true / scale, weights / weights.sum()

        def compute_loss(y_pred: FloatArray) -> float:
            return np.einsum("i,i", np.square(y_true - y_pred), weights)

        losses = np.array([compute_loss(y_pred / scale) for y_pred in stages])
        if np.ptp(y_true[weights > 0]) == 0:  # R² is 1 or 0, as in scikit-learn.
            return (losses == 0).astype(np.float64)
        return 1 - losses / compute_loss(np.einsum("i,i", y_true, weights))


class RankingScorer(Scorer):
    """The ROC AUC or the average precision of a binary classifier."""

    def __init__(
        self, validation: ValidationSet, training_samples: TrainingSamples, name: str
    ) -> None:
        super().__init__(validation, training_samples)
        assert training_samples.classes is not None
        self._is_auc = name == "roc_auc"
        # scikit-learn's average precision treats the label 1 as positive, if present.
        is_first_positive = (
            not self._is_auc and training_samples.classes.tolist()[0] == 1
        )
        self._sign = 1 if is_first_positive else -1
        is_positive = validation.y_true == (0 if is_first_positive else 1)
        self._weights = validation.weights * np.array([is_positive, ~is_positive])
        if not self._weights.any(axis=1).all():
            raise ValueError(
                f"scoring={name!r} needs both classes among the {len(validation)} "
                "validation rows. Use more validation rows."
            )

    def score_constant(self, model: FittedModel) -> float:
        return self._score_ranking(np.zeros(len(self._validation)))

    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray:
        stages = self._iterate_predictions(model, start)
        return np.array(
            [self._score_ranking(self._sign * stage[0]) for stage in stages]
        )

    def _score_ranking(self, keys: FloatArray) -> float:
        """The rows most likely to be positive have the lowest `keys`."""
        order = keys.argsort()
        keys = keys.take(order)
        tie_starts = np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1)
        sorted_weights = self._weights.take(order, axis=1)
        positives, negatives = np.add.reduceat(sorted_weights, tie_starts, axis=1)
        true_positives = positives.cumsum()
        if self._is_auc:
            area = np.einsum("i,i", true_positives - positives / 2, negatives)
            return area / (true_positives[-1] * negatives.sum())
        predicted_positives = np.maximum(true_positives + negatives.cumsum(), 1e-300)
        precisions = true_positives / predicted_positives
        return np.einsum("i,i", precisions, positives) / true_positives[-1]


@dataclass(frozen=True, eq=False)
class _CachedModel(FittedModel):
    """A model with precomputed `predictions` for the object `X`."""

    X: Any = None
    data: Any = None
    predictions: Any = None  # as from Scorer._iterate_predictions

    def encode_input(self, X: Any, estimator_name: str) -> Any:
        return self.data if X is self.X else super().encode_input(X, estimator_name)

    def predict(
        self, method: PredictionMethod, data: Any, n_jobs: int | None
    ) -> NDArray[Any]:
        if data is not self.data:
            return super().predict(method, data, n_jobs)
        return method(self.predictions.T, self.ensemble.estimator_weight_sum)

    def predict_targets(self, data: Any, n_jobs: int | None) -> FloatArray:
        if data is not self.data:
            return super().predict_targets(data, n_jobs)
        return self.predictions.copy()


class GenericScorer(Scorer):
    """Calls a scikit-learn scorer on an estimator truncated to each round."""

    def __init__(
        self,
        validation: ValidationSet,
        training_samples: TrainingSamples,
        scoring: Scoring,
    ) -> None:
        super().__init__(validation, training_samples)
        self._scoring, self._scorer = scoring, get_scorer(scoring.scorer)
        self._X, self._y = validation.get_raw_data()
        parameters = signature(self._scorer).parameters
        is_weighted = np.ptp(validation.weights) > 0 and any(
            name == "sample_weight" or parameter.kind is parameter.VAR_KEYWORD
            for name, parameter in parameters.items()
        )
        self._arguments = {"sample_weight": validation.weights} if is_weighted else {}

    def score_constant(self, model: FittedModel) -> float:
        model, constant = model.slice_rounds(0, 1), self._training_mean
        if not self._training_samples.is_regression:
            weight = model.ensemble.estimator_weight_sum
            constant = model.ensemble.compute_scores(constant[np.newaxis], weight).T
        return self._call_scorer(model, constant * np.ones(len(self._validation)))

    def _score_rounds(self, model: FittedModel, start: int) -> FloatArray:
        scores = []
        fit_temperature = self._scoring.is_calibrated and model.classes is not None
        stages = self._iterate_predictions(model, start, fit_temperature)
        for round_count, predictions in enumerate(stages, start + 1):
            stage = model.slice_rounds(0, round_count)
            if fit_temperature:
                ratio = self._validation_loss.scale / stage.compute_logit_scale()
                stage = replace(stage, temperature=1 / max(ratio, 1e-9))
            scores.append(self._call_scorer(stage, predictions.copy()))
            if np.isnan(scores[-1]):
                raise ValueError(
                    f"scoring={self._scoring.scorer!r} returned NaN after round "
                    f"{round_count}, on {len(self._validation)} validation rows."
                )
        return np.array(scores)

    def _call_scorer(self, model: FittedModel, predictions: FloatArray) -> float:
        cached_model = _CachedModel(
            **model.__getstate__(),
            X=self._X,
            data=self._validation.data,
            predictions=predictions,
        )
        estimator = self._scoring.create_estimator(cached_model)
        return float(self._scorer(estimator, self._X, self._y, **self._arguments))


def create_scorer(
    scoring: Scoring, validation: ValidationSet, training_samples: TrainingSamples
) -> Scorer:
    classes, active_count = (
        training_samples.classes,
        training_samples.active_class_count,
    )
    is_binary = classes is not None and len(classes) == active_count == 2
    match scoring.scorer, training_samples.is_regression:
        case "loss" | "r2", True:
            return SquaredErrorScorer(validation, training_samples)
        case "loss", False:
            return LogLossScorer(validation, training_samples)
        case "accuracy", False:
            return AccuracyScorer(validation, training_samples)
        case ("roc_auc" | "average_precision") as name, False if is_binary:
            return RankingScorer(validation, training_samples, name)
    return GenericScorer(validation, training_samples, scoring)
