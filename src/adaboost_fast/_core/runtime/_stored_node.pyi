import numpy as np

NODE_DTYPE: np.dtype[np.void]
