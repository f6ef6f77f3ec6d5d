from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

class OutputTransform:
    def __init__(
        self,
        kind: Literal["raw", "class_indices", "decisions", "probabilities"],
        class_count: int,
        other_class_penalty: float = 0,
        logit_scale: float = 1,
    ) -> None: ...
    @property
    def column_count(self) -> int: ...
    def __call__(
        self, raw: NDArray[np.float64], estimator_weight_sum: float
    ) -> NDArray[Any]: ...
