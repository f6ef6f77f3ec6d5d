"""Array type aliases."""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]
