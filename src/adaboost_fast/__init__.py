"""scikit-learn's AdaBoost model, hundreds to a thousand times faster."""

from importlib import import_module

import sklearn

# Installing another package can downgrade scikit-learn below the required version.
if tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 10):
    raise ImportError(
        f"adaboost_fast needs scikit-learn 1.10 or later, but {sklearn.__version__} is "
        'installed. Run `pip install "scikit-learn>=1.10"`.'
    )

from ._affinity import use_all_cores

with use_all_cores():  # The core's OpenMP runtime reads the affinity when it loads.
    import_module("._core.runtime._executor", __name__)

from ._estimators import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
    DecisionStump,
)
from ._storage.files import load
lazy from . import export, inspection
lazy from ._compare import compare
lazy from ._distributed.prediction import predict_partitions
lazy from ._versions import show_versions

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostClassifierCV",
    "AdaBoostRegressor",
    "AdaBoostRegressorCV",
    "DecisionStump",
    "compare",
    "export",
    "inspection",
    "load",
    "predict_partitions",
    "show_versions",
]
