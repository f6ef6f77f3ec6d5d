"""scikit-learn's private API is imported only by the features that need it."""

from helpers.execution import run_python


def test_only_estimators_attribute_imports_sklearn_compat():
    output = run_python("""
        import pickle
        import sys

        import numpy as np

        import adaboost_fast

        X, y = np.arange(40.0).reshape(20, 2), np.arange(20) % 3 == 0
        for name in "Classifier", "Regressor", "ClassifierCV":
            model = getattr(adaboost_fast, f"AdaBoost{name}")(n_estimators=2)
            model.fit(X, y).fit(X, y).predict(X)
            pickle.loads(pickle.dumps(model))
        print("adaboost_fast._sklearn_compat" in sys.modules)
        model.estimators_
        print("adaboost_fast._sklearn_compat" in sys.modules)
    """)
    assert output.split() == ["False", "True"]
