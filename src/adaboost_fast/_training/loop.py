"""A complete fit: input encoding, warm start and early stopping."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._input import warn_about_ignored_columns, warn_about_similar_labels
from .._model.algorithms import Aggregation
from .._model.fitted_model import FittedModel
from .early_stopping import EarlyStoppingMonitor, EarlyStoppingParameters
from .learners import LearnerFactory
from .parameters import BoostingParameters
from .samples import TrainingSamples
from .scorers import create_scorer
from .seeds import draw_seeds
from .trainer import Trainer, create_learner_factory
from .validation_set import ValidationSet, select_validation_rows


class TrainingLoop:
    """Call `run_rounds` until no rounds remain, then `build_final_model`."""

    def __init__(
        self,
        X: Any,
        samples: TrainingSamples,
        parameters: BoostingParameters,
        estimator_name: str,
        early_stopping: EarlyStoppingParameters | None = None,
        initial_model: FittedModel | None = None,
    ) -> None:
        self._parameters = parameters
        self._monitor: EarlyStoppingMonitor | None = None
        self._stop_reason: str | None = None
        self._validation_seed: int | None = None
        all_samples = validation_samples = samples
        if early_stopping and (size := early_stopping.validation_size):
            self._validation_seed = _draw_validation_seed(parameters, initial_model)
            mask = select_validation_rows(all_samples, size, self._validation_seed)
            samples = all_samples.select_rows(~mask)
            validation_samples = all_samples.select_rows(mask)

        factory = create_learner_factory(parameters, estimator_name)
        if initial_model is None:
            encoded = factory.fit_encode(X, all_samples, samples)
            warn_about_ignored_columns(encoded.schema)
            if samples.classes is not None:
                warn_about_similar_labels(samples.classes.tolist())
            self._trainer = Trainer(factory, encoded, samples)
        else:
            _check_warm_start(initial_model, samples, factory)
            encoded = factory.encode(X, initial_model.schema)
            self._trainer = Trainer(factory, encoded, samples, initial_model.ensemble)
        if early_stopping is None:
            return

        schema, n_jobs = encoded.schema, parameters.n_jobs
        if user_data := early_stopping.validation_data:
            data = factory.select_rows(factory.encode(user_data.X, schema))
            validation = ValidationSet.from_user_data(user_data, data, samples, n_jobs)
        else:
            data = factory.select_rows(encoded, validation_samples.rows)
            validation = ValidationSet.from_training_split(
                X, data, validation_samples, samples, n_jobs
            )
        scorer = create_scorer(early_stopping.scoring, validation, samples)
        self._monitor = EarlyStoppingMonitor(early_stopping, scorer)
        self._min_batch_size = factory.compute_batch_size(samples, schema.n_features)
        self._validate_rounds(self._monitor)

    @property
    def remaining_round_count(self) -> int:
        if self._stop_reason or self._trainer.stop_reason:
            return 0
        return self._parameters.round_count - self._trainer.round_count

    def run_rounds(self, count: int, allow_batched_rounds: bool = True) -> None:
        """Run up to `count` more rounds.

        A validation pass has a fixed cost, so by default cheap rounds run in batches,
        which may extend past the round at which early stopping ends the fit.
        """
        trainer, monitor = self._trainer, self._monitor
        stop = trainer.round_count + count
        while count := min(stop - trainer.round_count, self.remaining_round_count):
            if monitor is None:
                trainer.run_rounds(count)
                continue
            trainer.run_rounds(min(count, self._next_validation - trainer.round_count))
            if trainer.round_count == self._next_validation or (
                not allow_batched_rounds
                and trainer.round_count >= monitor.compute_earliest_stop()
            ):
                self._validate_rounds(monitor)

    def request_stop(self, reason: str) -> None:
        self._stop_reason = self._stop_reason or reason

    def build_current_model(self) -> FittedModel | None:
        """Return the model of all rounds so far, or None before the first."""
        return self._trainer.build_model() if self._trainer.round_count else None

    def build_final_model(self) -> FittedModel:
        model, monitor = self._trainer.build_model(), self._monitor
        stop_reason = self._trainer.stop_reason or self._stop_reason
        if monitor is not None:
            if not monitor.has_stopped:
                monitor.update_scores(model)
            best_round_count = monitor.get_best_round_count()
            if best_round_count < len(model.ensemble) and (
                monitor.has_stopped or stop_reason != "callback"
            ):
                stop_reason = "early_stopping"
            model = model.slice_rounds(0, best_round_count)
            model = replace(
                model,
                validation_scores=monitor.list_scores(model),
                validation_seed=self._validation_seed,
            )
        if stop_reason and len(model.ensemble) < model.requested_round_count:
            return replace(model, stop_reason=stop_reason)
        return model

    def _validate_rounds(self, monitor: EarlyStoppingMonitor) -> None:
        """Score the new rounds, and schedule the next validation pass."""
        if (model := self.build_current_model()) is not None:
            monitor.update_scores(model)
        if monitor.has_stopped:
            self.request_stop("early_stopping")
        round_count, batch_size = self._trainer.round_count, self._min_batch_size
        if self._parameters.algorithm.aggregation is Aggregation.WEIGHTED_MEDIAN:
            # Each pass evaluates all earlier rounds again.
            batch_size = max(batch_size, round_count // 2)
        self._next_validation = max(
            monitor.compute_earliest_stop(), round_count + batch_size
        )


def _draw_validation_seed(
    parameters: BoostingParameters, initial_model: FittedModel | None
) -> int:
    """A warm start reuses the seed, to hold out the same rows as before."""
    # Always draw, so that the seeds of the rounds are those of an uninterrupted fit.
    seed = int(draw_seeds(parameters.random_state, 1)[0])
    if initial_model is None or initial_model.validation_seed is None:
        return seed
    return initial_model.validation_seed


def _check_warm_start(
    model: FittedModel, samples: TrainingSamples, factory: LearnerFactory
) -> None:
    ensemble, parameters = model.ensemble, factory.parameters
    if parameters.round_count < len(ensemble):
        reason = (
            f"n_estimators={parameters.round_count} is less than its "
            f"{len(ensemble)} rounds"
        )
    elif parameters.algorithm != ensemble.algorithm:
        reason = f"it was fitted with algorithm={ensemble.algorithm.name!r}"
    elif not isinstance(ensemble, factory.ensemble_type):
        reason = "compiled trees and other base estimators cannot be mixed"
    elif not (
        np.array_equal(np.asarray(model.classes), np.asarray(samples.classes))
        and np.array_equal(
            np.asarray(model.active_class_indices),
            np.asarray(samples.active_class_indices),
        )
    ):
        reason = "y has other classes, or other classes with a weight above 0"
    else:
        return
    raise ValueError(f"warm_start cannot continue the fitted model: {reason}.")
