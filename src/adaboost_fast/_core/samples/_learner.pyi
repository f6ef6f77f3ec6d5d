from typing import Any

import numpy as np
from numpy.typing import NDArray

class WeakLearner: ...

class PythonLearner(WeakLearner):
    def __init__(self, adapter: object) -> None: ...

def take_leaf_indices(
    leaf_indices: NDArray[Any], rows: NDArray[np.uint32]
) -> NDArray[Any]: ...
