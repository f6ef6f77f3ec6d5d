"""Flip 10% of the labels, then identify them by their sample weights in boosting."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons
from sklearn.metrics import roc_auc_score

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.inspection import label_suspicion

X, true_labels = make_moons(600, noise=0.15, random_state=0)
is_flipped = np.random.default_rng(0).permutation(len(X)) < len(X) // 10
flipped_count = is_flipped.sum()
y = np.where(is_flipped, 1 - true_labels, true_labels)

model = AdaBoostClassifier(n_estimators=200, random_state=0).fit(X, y)
suspicion = label_suspicion(model, X, y)
ranked_indices = np.argsort(-suspicion)
top_indices = ranked_indices[:flipped_count]
print(f"ROC AUC: {roc_auc_score(is_flipped, suspicion):.3f}")
print(f"Flipped labels among the top {flipped_count}: {is_flipped[top_indices].sum()}")

figure, (data_ax, curve_ax) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
data_ax.scatter(*X.T, s=12, c=np.where(y, "C1", "C0"))
data_ax.scatter(*X[top_indices].T, s=70, facecolors="none", edgecolors="black", lw=0.8)
data_ax.set(title=f"Top {flipped_count} samples by suspicion", xlabel="x0", ylabel="x1")

checked_counts = np.arange(1, len(X) + 1)
found_counts = is_flipped[ranked_indices].cumsum()
random_counts = checked_counts * is_flipped.mean()
curve_ax.plot(checked_counts, found_counts, label="Highest suspicion first")
curve_ax.plot(checked_counts, random_counts, "--", color="0.5", label="Random order")
curve_ax.set(
    title="Checking the labels", xlabel="Samples checked", ylabel="Flipped labels found"
)
curve_ax.legend(frameon=False)
plt.show()
