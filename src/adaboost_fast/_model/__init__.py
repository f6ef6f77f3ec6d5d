"""The fitted model: immutable arrays, and the predictions computed from them.

A prediction has three stages:

1. Each base estimator maps a row to a leaf, which has *values*: class probabilities
   or a predicted target. An `Ensemble` stores the estimators and their weights.
2. The `Algorithm` converts the values to *scores*, and a predictor aggregates the
   scores of all rounds into *raw predictions*, by a sum or a weighted median.
3. A classifier's `SoftmaxLink` converts raw predictions to labels, decision values or
   probabilities.

An *active class* is one that had a positive total weight in `fit`. Stages 1 and 2 know
only the active classes; the link restores the others.
"""
