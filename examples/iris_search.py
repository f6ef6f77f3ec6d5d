"""Plot the decision boundaries before and after a randomized parameter search."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import AdaBoostClassifier

iris = load_iris()
X, X_test, y, y_test = train_test_split(iris.data[:, :2], iris.target, random_state=42)

default_model = AdaBoostClassifier(random_state=0).fit(X, y)
search = RandomizedSearchCV(
    AdaBoostClassifier(DecisionTreeClassifier(), random_state=0),
    {
        "estimator__max_depth": range(1, 11),
        "n_estimators": [10, 50, 100, 200, 500],
        "learning_rate": [tenths / 10 for tenths in range(1, 10)],
    },
    n_iter=50,
    cv=3,
    random_state=0,
).fit(X, y)
print("Best parameters:", search.best_params_)

colors = ["C0", "C1", "C2"]
models = {"Defaults": default_model, "After the search": search.best_estimator_}
figure, axes = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    DecisionBoundaryDisplay.from_estimator(
        model,
        X,
        response_method="predict",
        plot_method="pcolormesh",
        target_colors=colors,
        grid_resolution=300,
        eps=0.3,
        alpha=0.15,
        xlabel=iris.feature_names[0],
        ylabel=iris.feature_names[1],
        ax=ax,
    )
    for label, species in enumerate(iris.target_names):
        ax.scatter(*X[y == label].T, s=20, color=colors[label], label=species)
    scores = f"train {model.score(X, y):.3f}, test {model.score(X_test, y_test):.3f}"
    ax.set_title(f"{name}: {scores}")
    ax.label_outer()
axes[-1].legend()
plt.show()
