"""Sample weights, bootstrap sampling, and the interface of a weak learner."""
