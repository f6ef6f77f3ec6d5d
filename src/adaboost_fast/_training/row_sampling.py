"""The choice of the samples that each round fits."""

from .._core.runtime._executor import ParallelExecutor
from .._core.samples._bootstrap import BootstrapSampler
from .parameters import BoostingParameters


def create_row_sampler(
    parameters: BoostingParameters, sample_count: int, executor: ParallelExecutor
) -> BootstrapSampler | None:
    """Return None if each round fits all samples with their current weights."""
    if not parameters.resample:
        return None
    return BootstrapSampler(sample_count, parameters.random_state, executor)


def skip_row_sample(parameters: BoostingParameters, sample_count: int) -> None:
    """Advance `parameters.random_state` as one round of the sampler would."""
    if parameters.resample:
        parameters.random_state.random_sample(sample_count)
