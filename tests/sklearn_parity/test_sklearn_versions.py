"""Behavior with an older or a newer scikit-learn than the one installed."""

from sklearn.tree import DecisionTreeClassifier

from adaboost_fast._estimators import native_trees
from helpers.execution import run_python


def test_old_sklearn_raises_import_error():
    output = run_python("""
        import sklearn
        sklearn.__version__ = "1.9.1"
        try:
            import adaboost_fast
        except ImportError as error:
            print(error)
    """)
    assert "needs scikit-learn 1.10 or later, but 1.9.1" in output


def test_unknown_tree_parameter_disables_native_trees_if_set(
    monkeypatch,
):
    defaults = native_trees._get_parameter_defaults(DecisionTreeClassifier)
    defaults = defaults | {"new_parameter": None}
    monkeypatch.setattr(native_trees, "_get_parameter_defaults", lambda _: defaults)
    tree = DecisionTreeClassifier()
    tree.new_parameter = None
    assert native_trees.extract_tree_parameters(tree, is_regression=False) is not None
    tree.new_parameter = 1
    assert native_trees.extract_tree_parameters(tree, is_regression=False) is None
