"""The conversion of raw predictions to labels, decision values and probabilities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from adaboost_fast._model.algorithms import SAMME, SAMME_R
from adaboost_fast._model.link import count_outputs

WEIGHT_SUM = 3.0


@pytest.fixture(params=[SAMME, SAMME_R], ids=str)
def algorithm(request):
    return request.param


@pytest.fixture(params=["A", "AB", "ABC", "Ab", "aB", "aBc", "AbC", "AbCD"])
def link(request, algorithm):
    """The classes in uppercase are active."""
    classes = np.array(list(request.param))
    return algorithm.create_link(classes, np.flatnonzero(np.char.isupper(classes)), 0.5)


@pytest.fixture
def raw_predictions(link):
    shape = 20, count_outputs(link.active_class_count)
    if link.active_class_count == 1:  # A single class never loses to a second one.
        return np.zeros(shape)
    return np.random.default_rng(0).uniform(-WEIGHT_SUM, WEIGHT_SUM, shape)


def test_decision_map_reproduces_the_decision_values(link, raw_predictions):
    source, scale, intercept = link.compute_decision_map(WEIGHT_SUM)
    expected = link.decisions(raw_predictions, WEIGHT_SUM).reshape(20, -1)
    assert_allclose(raw_predictions[:, source] * scale + intercept, expected)


def test_probabilities_are_a_softmax_over_the_active_classes(link, raw_predictions):
    logits = raw_predictions * link.compute_logit_scale(WEIGHT_SUM)
    if link.active_class_count == 2:
        logits = logits * [0, 1]
    expected = np.zeros((20, len(link.classes)))
    expected[:, np.char.isupper(link.classes)] = softmax(logits, axis=1)
    assert_allclose(link.probabilities(raw_predictions, WEIGHT_SUM), expected)


def test_label_is_the_most_probable_class(link, raw_predictions):
    probabilities = link.probabilities(raw_predictions, WEIGHT_SUM)
    expected = link.classes[probabilities.argmax(axis=1)]
    assert_array_equal(link.labels(raw_predictions, WEIGHT_SUM), expected)
