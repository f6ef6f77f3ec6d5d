"""Run three boosting rounds on ten points, few enough to verify by hand."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from sklearn.inspection import DecisionBoundaryDisplay

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.inspection import SampleWeightDisplay, staged_sample_weights

# Roi Yehoshua's example.
x0 = [3, 3.2, 3.7, 4, 4.5, 5, 5.1, 5.5, 6.5, 7]
x1 = [4, 2, 1, 4.5, 6, 4, 7, 5.5, 2, 6]
X, y = np.column_stack([x0, x1]), np.array(list("++--+-++--"))

model = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, y)

for index, sample_weights in enumerate(staged_sample_weights(model, X, y)):
    error, weight = model.estimator_errors_[index], model.estimator_weights_[index]
    print(f"Round {index + 1}: error {error:.3f}, estimator weight {weight:.3f}")
    print("  sample weights", sample_weights.round(3))

figure, axes = plt.subplots(2, 2, figsize=(7.5, 6.5), layout="constrained")
*round_axes, ensemble_ax = axes.flat
SampleWeightDisplay.from_estimator(model, X, y, ax=round_axes)
DecisionBoundaryDisplay.from_estimator(
    model,
    X,
    response_method="predict",
    cmap=ListedColormap(["C0", "C1"]),
    grid_resolution=400,
    alpha=0.15,
    ax=ensemble_ax,
)
ensemble_ax.scatter(x0, x1, s=80, c=np.where(y == "+", "C0", "C1"))
ensemble_ax.set(xlim=round_axes[0].get_xlim(), ylim=round_axes[0].get_ylim())
ensemble_ax.set(xlabel="x0", ylabel="x1")
ensemble_ax.set_title(f"Ensemble\naccuracy {model.score(X, y):.0%}", size="medium")
plt.show()
