import numpy as np
from numpy.typing import NDArray

MERGED_STUMP_DTYPE: np.dtype[np.void]

def build_predictor_nodes(
    stored_nodes: NDArray[np.void],
    tree_starts: NDArray[np.integer],
    leaf_payloads: NDArray[np.number],
    category_counts: NDArray[np.integer],
) -> tuple[NDArray[np.uint8], NDArray[np.intp]]: ...
