from ..runtime._dynamic_array import DynamicArray
from ..runtime._executor import ParallelExecutor
from ..samples._learner import WeakLearner
from ..samples._weights import SampleWeights
from ._algorithms import BoostingAlgorithm

class Booster:
    estimator_weights: DynamicArray
    estimator_errors: DynamicArray
    weights: SampleWeights
    last_error: float
    def __init__(
        self,
        weights: SampleWeights,
        algorithm: BoostingAlgorithm,
        executor: ParallelExecutor,
        *,
        keep_first_estimator: bool,
    ) -> None: ...
    def train_rounds(self, learner: WeakLearner, round_count: int) -> str | None: ...
    def is_error_too_high(self, error: float) -> bool: ...
    def replay_round(self, learner: WeakLearner, estimator_weight: float) -> None: ...
