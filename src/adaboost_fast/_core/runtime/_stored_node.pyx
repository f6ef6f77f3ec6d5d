"""The NumPy dtype of StoredNode."""
import numpy as np

cdef StoredNode example

NODE_DTYPE = np.dtype([
    (name, np.int32 if isinstance(value, int) else np.float64)
    for name, value in (<dict>example).items()
])
assert NODE_DTYPE.itemsize == sizeof(StoredNode)
