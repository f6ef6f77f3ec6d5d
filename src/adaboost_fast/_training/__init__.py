"""Training: from validated parameters and samples to a `FittedModel`.

`TrainingLoop` encodes X and applies early stopping. It drives a `Trainer`, which
connects the sample weights, the algorithm, the row sampler and a `Learner` to the
compiled boosting loop.
"""
