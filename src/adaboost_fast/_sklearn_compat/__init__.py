"""All use of scikit-learn's private API.

These modules are imported only on use, so that a change in scikit-learn cannot break
`import adaboost_fast`, `fit` or `predict`.
"""
