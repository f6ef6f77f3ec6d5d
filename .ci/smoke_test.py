"""Check that an installation without extras fits, matches scikit-learn and saves."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, ensemble

import adaboost_fast

if __name__ == "__main__":
    adaboost_fast.show_versions()
    assert Path(adaboost_fast.__file__).is_relative_to(sys.prefix)
    X, y = datasets.make_classification(2000, 20, random_state=0)
    for name, target in ("AdaBoostClassifier", y), ("AdaBoostRegressor", y + X[:, 0]):
        model, sklearn_model = (
            getattr(module, name)(n_estimators=10, random_state=0).fit(X, target)
            for module in (adaboost_fast, ensemble)
        )
        assert_allclose(model.estimator_errors_, sklearn_model.estimator_errors_)
        with TemporaryDirectory() as directory:
            model.save(Path(directory, "model"))
            loaded_model = adaboost_fast.load(Path(directory, "model"))
        assert_array_equal(loaded_model.predict(X), model.predict(X))
        assert_allclose(loaded_model.predict(X), sklearn_model.predict(X))
