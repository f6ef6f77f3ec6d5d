"""The scikit-learn estimators.

Pickles name the modules of the five public classes and their `_model` attribute.
"""

from .base_ensemble import get_fitted_model, set_fitted_model
from .classifier import AdaBoostClassifier
from .classifier_cv import AdaBoostClassifierCV
from .regressor import AdaBoostRegressor
from .regressor_cv import AdaBoostRegressorCV
from .replay import prepare_replay
from .stump import DecisionStump

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostClassifierCV",
    "AdaBoostRegressor",
    "AdaBoostRegressorCV",
    "DecisionStump",
    "get_fitted_model",
    "prepare_replay",
    "set_fitted_model",
]
