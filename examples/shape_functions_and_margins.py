"""Plot the shape functions of a model of stumps, and its margins over the rounds."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.inspection import MarginDisplay, ShapeFunctionDisplay

dataset = load_breast_cancer(as_frame=True)
X, y = dataset.data, dataset.target_names[dataset.target]
model = AdaBoostClassifier(n_estimators=500, random_state=0).fit(X, y)

ShapeFunctionDisplay.from_estimator(model, X)
MarginDisplay.from_estimator(model, X, y, rounds=[5, 50, 500])
plt.show()
