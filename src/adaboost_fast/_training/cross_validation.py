"""Cross-validation in which one fit per candidate and fold scores every round count."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from .._affinity import use_all_cores
from .._core.runtime._executor import get_thread_count
from .._model.fitted_model import FittedModel
from .._typing import FloatArray, IndexArray
from .calibration import LOG2_INVERSE_TEMPERATURES, TemperatureGrid
from .folds import Fold
from .parameters import BoostingParameters
from .samples import TrainingSamples
from .scorers import Scoring, create_scorer
from .trainer import Trainer, create_learner_factory
from .validation_set import ValidationSet

# Calibration costs more than a round and the loss changes slowly, so it is evaluated
# only at round counts in a geometric progression with this ratio.
_CHECKPOINT_RATIO = 1.4
_CANCELLATION_POLL_SECONDS = 0.05


class Candidate(NamedTuple):
    parameters: BoostingParameters
    scoring: Scoring


@dataclass(frozen=True)
class CrossValidationResult:
    scores: FloatArray  # [candidate, fold, round]
    checkpoint_rounds: IndexArray  # the round counts at which calibration was evaluated
    # For classifiers, [candidate, checkpoint]: the minimum out-of-fold log loss, and
    # the temperature that attains it.
    losses: FloatArray | None = None
    temperatures: FloatArray | None = None


@dataclass
class _FoldContext:
    """The arguments common to all fits. Threads share one, so they see cancellation."""

    seed: int
    estimator_name: str
    checkpoint_rounds: IndexArray
    temperature_grid: TemperatureGrid
    row_count: int
    is_cancelled: bool = False


def cross_validate(
    X: Any,
    samples: TrainingSamples,
    candidates: Sequence[Candidate],
    folds: Sequence[Fold],
    *,
    seed: int,
    estimator_name: str,
    verbose: int,
) -> CrossValidationResult:
    """The candidates may differ only in their base estimator and learning rate."""
    parameters = candidates[0].parameters
    checkpoint_rounds = _list_checkpoint_rounds(parameters.round_count)
    samples = replace(samples, weights=samples.weights / samples.weights.max())
    grid = TemperatureGrid(samples.active_class_count)
    context = _FoldContext(seed, estimator_name, checkpoint_rounds, grid, len(samples))
    # The core releases the GIL, so threads run the fits without copying X. Each fit is
    # single-threaded on any backend. The deepest trees are listed last and start first.
    thread_count = get_thread_count(parameters.n_jobs)
    try:
        results = Parallel(thread_count, prefer="threads", verbose=verbose)(
            delayed(_evaluate_fold)(X, samples, candidate, fold, context)
            for candidate in reversed(candidates)
            for fold in reversed(folds)
        )
    finally:
        # joblib cannot stop running threads after an exception or KeyboardInterrupt.
        context.is_cancelled = True
    scores, loss_sums, weight_sums = (
        np.reshape(values, (len(candidates), len(folds), *np.shape(values[0])))
        for values in zip(*reversed(results), strict=True)
    )
    if samples.is_regression:
        return CrossValidationResult(scores, checkpoint_rounds)
    mean_losses = loss_sums.sum(axis=1) / (weight_sums[0].sum() or 1)
    losses, temperatures = grid.minimize_losses(mean_losses)
    return CrossValidationResult(scores, checkpoint_rounds, losses, temperatures)


def _list_checkpoint_rounds(round_count: int) -> IndexArray:
    count = int(np.log(round_count) / np.log(_CHECKPOINT_RATIO)) + 2
    return np.unique(np.geomspace(round_count, 1, count).round().astype(np.int64))


@use_all_cores()
def _evaluate_fold(
    X: Any,
    samples: TrainingSamples,
    candidate: Candidate,
    fold: Fold,
    context: _FoldContext,
) -> tuple[FloatArray, FloatArray, float]:
    """Return the score per round, the weighted sums of log losses, and their weight."""
    training_samples, validation_samples = map(samples.select_rows, fold)
    parameters = replace(
        candidate.parameters,
        n_jobs=1,
        random_state=np.random.RandomState(context.seed),
        owns_random_state=True,
        # A candidate that is no better than chance must not abort the search.
        keep_first_estimator=True,
    )
    factory = create_learner_factory(parameters, context.estimator_name)
    encoded = factory.fit_encode(X, samples, training_samples)
    trainer = Trainer(factory, encoded, training_samples)
    _run_cancellable_rounds(trainer, parameters.round_count, context)
    model = trainer.build_model()

    data = factory.select_rows(encoded, validation_samples.rows)
    validation = ValidationSet.from_training_split(
        X, data, validation_samples, training_samples, n_jobs=1
    )
    scorer = create_scorer(candidate.scoring, validation, training_samples)
    scores = scorer.score_new_rounds(model)
    # A fit that ended early gives the same model for any larger n_estimators.
    scores = np.pad(scores, (0, parameters.round_count - len(scores)), mode="edge")
    if samples.is_regression:
        return scores, np.empty(0), 0.0
    # Exclude classes without training rows: their loss is infinite at any temperature.
    weight = validation_samples.weights[validation.y_true >= 0].sum()
    losses = _compute_checkpoint_losses(model, validation, context)
    return scores, weight * losses, weight


def _run_cancellable_rounds(
    trainer: Trainer, round_count: int, context: _FoldContext
) -> None:
    """Fast rounds run in growing batches, because each batch must acquire the GIL."""
    batch_size = 1
    while trainer.round_count < round_count and not trainer.stop_reason:
        if context.is_cancelled:
            raise CancelledError
        start_time = perf_counter()
        trainer.run_rounds(min(batch_size, round_count - trainer.round_count))
        if perf_counter() - start_time < _CANCELLATION_POLL_SECONDS:
            batch_size *= 2


def _compute_checkpoint_losses(
    model: FittedModel, validation: ValidationSet, context: _FoldContext
) -> FloatArray:
    """Return `TemperatureGrid.compute_losses` for each checkpoint."""
    round_count, class_count = len(model.ensemble), model.ensemble.value_count
    stops = np.minimum(context.checkpoint_rounds, round_count).tolist()
    losses = np.zeros((len(stops), 2, len(LOG2_INVERSE_TEMPERATURES)))
    if class_count == 1:
        return losses
    validation_loss = validation.create_validation_loss(class_count, context.row_count)
    start = 0
    for index, stop in enumerate(stops):
        predictor = model.slice_rounds(start, stop).sum_predictor
        for batch in predictor.iterate_updates(validation.data, 1):
            validation_loss.add_rounds(*batch, fit_scale=False)
        scale = model.slice_rounds(0, stop).compute_logit_scale()
        losses[index:] = context.temperature_grid.compute_losses(validation_loss, scale)
        if stop == round_count:
            break
        start = stop
    return losses
