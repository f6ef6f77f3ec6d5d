"""Compare this package's AdaBoost with scikit-learn's on a user's data."""

from .comparison import Comparison, compare

__all__ = ["Comparison", "compare"]
