from typing import Any

import numpy as np
from numpy.typing import NDArray

def dictionary_encode(column: Any) -> tuple[list[str], NDArray[np.intp]]: ...
