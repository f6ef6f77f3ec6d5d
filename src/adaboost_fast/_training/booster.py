"""Construction of the compiled boosting loop."""

from .._core.boosting._boost import Booster
from .._core.runtime._executor import ParallelExecutor
from .._core.samples._weights import SampleWeights
from .parameters import BoostingParameters
from .samples import TrainingSamples


def create_booster(
    samples: TrainingSamples, parameters: BoostingParameters, executor: ParallelExecutor
) -> Booster:
    algorithm = parameters.algorithm
    core_algorithm = algorithm.create_core_algorithm(
        class_count=samples.active_class_count,
        targets=samples.targets,
        learning_rate=parameters.learning_rate,
        loss=parameters.loss,
        executor=executor,
    )
    return Booster(
        SampleWeights(samples.labels, samples.weights, executor),
        core_algorithm,
        executor,
        keep_first_estimator=(
            parameters.keep_first_estimator or algorithm.keeps_first_estimator
        ),
    )
