"""The boosting loop, and the update rule of each AdaBoost algorithm."""
