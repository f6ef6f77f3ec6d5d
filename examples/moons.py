"""Plot the error curves for two tree depths and three learning rates."""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.inspection import ErrorCurveDisplay

X, y = make_moons(500, noise=0.25, random_state=42)
X, X_test, y, y_test = train_test_split(
    X, y, test_size=0.3, stratify=y, random_state=42
)

figure, axes = plt.subplots(
    2, 3, figsize=(10, 5.5), sharex=True, sharey=True, layout="constrained"
)
for row_axes, max_depth in zip(axes, [1, 4], strict=True):
    for ax, learning_rate in zip(row_axes, [0.1, 0.5, 1.0], strict=True):
        model = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=max_depth),
            n_estimators=200,
            learning_rate=learning_rate,
            random_state=0,
        ).fit(X, y)
        title = f"Depth {max_depth}, learning rate {learning_rate}"
        print(f"{title}: test accuracy {model.score(X_test, y_test):.3f}")

        ErrorCurveDisplay.from_estimator(model, X, y, X_test, y_test, ax=ax)
        ax.set(title=title, ylim=(0, 0.5))
        ax.get_legend().set_visible(ax is axes[-1, -1])
        ax.label_outer()
plt.show()
