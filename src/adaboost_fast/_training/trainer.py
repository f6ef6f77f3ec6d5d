"""The Python interface of the compiled boosting loop."""

from .._core.runtime._executor import ParallelExecutor
from .._model.ensemble import Ensemble
from .._model.fitted_model import FittedModel
from .._model.limits import MAX_FEATURE_COUNT, check_limit
from .booster import create_booster
from .generic_learner import GenericLearnerFactory
from .learners import EncodedData, LearnerFactory
from .native_learner import NativeLearnerFactory
from .parameters import BoostingParameters
from .replay import replay_rounds
from .row_sampling import create_row_sampler, skip_row_sample
from .samples import TrainingSamples
from .seeds import draw_seeds

_MAX_ROUND_COUNT = 2**62  # `n_estimators` may exceed the core's int64.


def create_learner_factory(
    parameters: BoostingParameters, estimator_name: str
) -> LearnerFactory:
    if parameters.tree_parameters is None:
        return GenericLearnerFactory(parameters, estimator_name)
    return NativeLearnerFactory(parameters, estimator_name)


class Trainer:
    """A fit in progress. `encoded` must come from `factory`.

    A warm start continues `initial_ensemble`, whose rounds count toward `round_count`.
    """

    def __init__(
        self,
        factory: LearnerFactory,
        encoded: EncodedData,
        samples: TrainingSamples,
        initial_ensemble: Ensemble | None = None,
    ) -> None:
        n_features, parameters = encoded.schema.n_features, factory.parameters
        check_limit(n_features, MAX_FEATURE_COUNT, "features")
        self._schema, self._samples = encoded.schema, samples
        self._parameters, self._initial_ensemble = parameters, initial_ensemble
        self._initial_round_count = len(initial_ensemble or ())
        self.round_count = self._initial_round_count
        self.stop_reason: str | None = None  # Set once no further round can run.

        estimated_cost_ns = 10.0 * len(samples) * n_features
        executor = ParallelExecutor(factory.n_jobs, estimated_cost_ns)
        self._booster = create_booster(samples, parameters, executor)
        self._learner = factory.create_learner(
            encoded,
            samples,
            self._booster.weights,
            create_row_sampler(parameters, len(samples), executor),
            executor,
            min(parameters.round_count - self._initial_round_count, _MAX_ROUND_COUNT),
        )
        if initial_ensemble is not None:
            data = factory.select_rows(encoded)
            self._restore_state(initial_ensemble, data)

    def run_rounds(self, count: int) -> None:
        """Run `count` rounds, or fewer if one of them sets `stop_reason`."""
        start, final_fit_count = self.round_count - self._initial_round_count, None
        self.stop_reason = self._booster.train_rounds(
            self._learner.get_core_learner(), min(count, _MAX_ROUND_COUNT)
        )
        stop = len(self._booster.estimator_weights.get_view())
        self.round_count = self._initial_round_count + stop
        if self.stop_reason:
            is_last_discarded = self.stop_reason == "no_better_than_chance"
            final_fit_count = stop + is_last_discarded
        self._learner.finish_rounds(start, final_fit_count)
        if not self.round_count:
            raise ValueError(
                "The first base estimator is no better or worse than random: its "
                f"weighted error is {self._booster.last_error:.6g} with "
                f"{self._samples.active_class_count} classes. Most likely every "
                "feature is constant, or no single split separates the classes. Try "
                "other features or a stronger estimator."
            )

    def build_model(self) -> FittedModel:
        """Return the model of all rounds so far, without a `stop_reason`."""
        booster = self._booster
        ensemble = self._learner.build_ensemble(
            booster.estimator_weights.get_view(), booster.estimator_errors.get_view()
        )
        if self._initial_ensemble is not None:
            ensemble = self._initial_ensemble.concatenate_rounds(ensemble)
        return FittedModel(
            self._schema,
            ensemble,
            self._parameters.base_estimator,
            self._parameters.round_count,
            stop_reason=None,
            classes=self._samples.classes,
            active_class_indices=self._samples.active_class_indices,
        )

    def _restore_state(self, ensemble: Ensemble, data: object) -> None:
        """Restore the sample weights and the random state at the end of `ensemble`."""
        booster, samples, parameters = self._booster, self._samples, self._parameters
        for _ in replay_rounds(booster, ensemble, data, samples, parameters.n_jobs):
            if parameters.owns_random_state:
                draw_seeds(parameters.random_state, self._learner.seeds_per_round)
                skip_row_sample(parameters, len(samples))
        # A round that ended the earlier fit ends this one, unless the data changed.
        errors = ensemble.estimator_errors[-1], booster.last_error
        if max(errors) == 0:
            self.stop_reason = "perfect_fit"
        elif parameters.algorithm.keeps_first_estimator and booster.is_error_too_high(
            min(errors)
        ):
            self.stop_reason = "no_better_than_chance"
