"""Model files and pickles, as specified in docs/reference/model-format.md.

A `FittedModel` is converted to a *state*: a dict of plain values and arrays, which a
pickle stores directly. For a file, the state and the estimator's parameters are encoded
as a JSON document and a list of arrays, and written to a *container*. Loading validates
the result of each step.
"""
