"""Fixtures for the tests that plot."""

import matplotlib.pyplot as plt
import pytest


@pytest.fixture
def headless_pyplot():
    plt.switch_backend("agg")
    yield
    plt.close("all")
