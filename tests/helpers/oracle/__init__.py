"""A naive NumPy implementation of AdaBoost, which checks a fitted model round by round.

Several splits often have the same gain, so two correct models can differ. The oracle
therefore does not grow its own trees. It follows the model's trees, recomputes the
sample weights of each round, and searches every node exhaustively for a better split.

From the top: `boosting` checks the rounds, `tree_checker` the nodes of one tree,
`split_search` finds the best gain of one feature, and `node_samples` defines the gain.
`prediction` traverses the trees.
"""

from helpers.oracle.boosting import check_model
from helpers.oracle.node_samples import EPSILON, NO_SPLIT
from helpers.oracle.prediction import check_predictions, predict_leaf_values

__all__ = [
    "EPSILON",
    "NO_SPLIT",
    "check_model",
    "check_predictions",
    "predict_leaf_values",
]
