"""Loading a corrupt model raises ValueError unless it is still safe to predict with."""

import copy
import json
import pickle
import warnings
import zlib
from dataclasses import replace

import numpy as np
import pytest

from adaboost_fast import load
from adaboost_fast._storage import container
from adaboost_fast._storage.state import FORMAT_VERSION, from_state, to_state
from helpers.estimators import compute_predictions
from helpers.model_cases import fit_model, make_test_rows

PREFIX = container.PREFIX


@pytest.fixture
def path(tmp_path):
    fit_model("trees_frame").save(tmp_path / "model")
    return tmp_path / "model"


def build_file(header_bytes, array_bytes):
    """Return a file with these contents and a valid prefix and checksum."""
    body = header_bytes + bytes(-len(header_bytes) % container.ALIGNMENT) + array_bytes
    sizes = len(header_bytes), PREFIX.size + len(body)
    return PREFIX.pack(container.MAGIC, 1, zlib.crc32(body), *sizes) + body


def split_file(data):
    size = PREFIX.unpack_from(data)[3]
    body = data[PREFIX.size :]
    return body[:size], body[size + -size % container.ALIGNMENT :]


def replace_in_header(old, new):
    def corrupt_file(data):
        header_bytes, array_bytes = split_file(data)
        assert old in header_bytes
        return build_file(header_bytes.replace(old, new, 1), array_bytes)

    return corrupt_file


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: b"", "not a file that"),
        (lambda data: pickle.dumps(fit_model("regressor")), "not a file that"),
        (lambda data: data[:20], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\0", "too long"),
        (lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:], "checksum"),
        (lambda data: data[:8] + bytes([FORMAT_VERSION + 1]) + data[9:], "Upgrade"),
        (lambda data: build_file(b"[" * 10**6, b""), "malformed"),
        (
            replace_in_header(b'"shape": [6]', b'"shape": [1000000000000]'),
            "out of range",
        ),
        (
            replace_in_header(b'"shape": [6]', b'"shape": [999, 999]'),
            "larger than the file",
        ),
        (replace_in_header(b'"<f8"', b'"|O8"'), "array has an unknown type"),
        (
            replace_in_header(b'"DecisionTreeClassifier"', b'"Pipeline"'),
            "value of an unknown type",
        ),
        (
            replace_in_header(b'"AdaBoostClassifier"', b'"AdaBoostRegressor"'),
            "match its estimator class",
        ),
        (replace_in_header(b'"n_estimators": 6', b'"n_jobs": 0'), "n_jobs"),
    ],
)
def test_corrupt_file_raises(corrupt, message, path):
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(ValueError, match=f"Cannot load .*model.*{message}"):
        load(path)


def find_first(condition):
    return int(np.flatnonzero(condition)[0])


@pytest.mark.parametrize(
    ("node_type", "field", "value", "message"),
    [
        ("root", "left", 0, "after its parent"),
        ("root", "right", 10**6, "after its parent"),
        ("root", "right", -5, "after its parent"),
        ("root", "right", 1, "exactly once"),
        ("root", "right", -1, "children if and only if"),
        ("root", "feature", 4, "feature is out of range"),
        ("root", "missing_go_to_left", 2, "0 or 1"),
        ("leaf", "left", 3, "children if and only if"),
        ("leaf", "feature", -2, "feature is out of range"),
        ("leaf", "bitset_offset", 0, "bitset if and only if"),
        ("threshold", "threshold", np.nan, "NaN"),
        ("threshold", "bitset_offset", 0, "bitset if and only if"),
        ("categorical", "bitset_offset", -1, "bitset if and only if"),
        ("categorical", "bitset_offset", -2, "out of range"),
        ("categorical", "bitset_offset", 2**31 - 1, "out of range"),
    ],
)
def test_corrupt_node_in_a_pickle_raises(node_type, field, value, message):
    model = copy.copy(fit_model("trees_frame"))
    nodes = model._model.ensemble.nodes.copy()
    node = {
        "root": 0,
        "leaf": find_first(nodes["feature"] < 0),
        "threshold": find_first(nodes["feature"] == 0),
        "categorical": find_first(nodes["bitset_offset"] >= 0),
    }[node_type]
    nodes[field][node] = value
    model._model = replace(
        model._model, ensemble=replace(model._model.ensemble, nodes=nodes)
    )
    with pytest.raises(ValueError, match=message):
        pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    ("key", "corrupt", "message"),
    [
        ("version", lambda version: version + 1, "Upgrade"),
        ("votes", lambda weights: 0 * weights, "not positive"),
        ("votes", lambda weights: weights * 1e308, "too large or too small"),
        ("votes", lambda weights: weights * 5e-324, "too large or too small"),
        (
            "votes",
            lambda weights: weights[1:],
            "estimator weights and 6 estimator errors",
        ),
        ("roots", lambda roots: roots[::-1], "roots"),
        ("roots", lambda roots: roots.astype(float), "wrong type"),
        ("values", lambda values: values[:, :2], "node values have shape"),
        ("values", lambda values: values + np.inf, "not finite"),
        ("values", lambda values: 0 * values, "probability is out of range"),
        ("level_sets", lambda words: words[:-1], "out of range"),
        ("live_classes", lambda indices: indices + 1, "live_classes"),
        ("live_classes", lambda indices: indices[:0], "live_classes"),
        ("temperature", lambda temperature: 0.0, "temperature"),
        ("n_planned", lambda count: 1, "n_planned"),
        (
            "schema",
            lambda schema: schema | {"n_features": 2**30, "names": None},
            "many features",
        ),
    ],
)
def test_corrupt_state_raises(key, corrupt, message):
    state = to_state(fit_model("real_frame")._model)
    with pytest.raises(ValueError, match=message):
        from_state(state | {key: corrupt(state[key])})


EXTREME_WORDS = np.array(
    [0, 1, 2, 3, 7, -1, -2, 2**31 - 1, -(2**31), 0x7FF00000], "<i4"
)
UNEXPECTED_VALUES = [None, True, -1, 0, 3, 2**40, 1e308, "", "R2", [], {}, {"array": 0}]


def iterate_entries(value):
    """Yield (container, key) for every value in a JSON document, except categories."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list) and key != "levels":
            yield from iterate_entries(value[key])


@pytest.mark.parametrize(
    "case", ["two_classes", "stumps_frame", "real_frame", "regressor_frame"]
)
def test_fuzzed_file_raises_or_predicts_finite_values(case, path):
    fit_model(case).save(path)
    header_bytes, array_bytes = split_file(path.read_bytes())
    X, rng, loaded_count = make_test_rows(case, 20), np.random.default_rng(0), 0
    for attempt in range(300):
        header = json.loads(header_bytes)
        words = np.frombuffer(array_bytes, "<i4").copy()
        if attempt % 2:
            words[rng.integers(len(words), size=2)] = rng.choice(EXTREME_WORDS, 2)
        else:
            entries = list(iterate_entries(header))
            parent, key = entries[rng.integers(len(entries))]
            parent[key] = UNEXPECTED_VALUES[rng.integers(len(UNEXPECTED_VALUES))]
        path.write_bytes(build_file(json.dumps(header).encode(), words.tobytes()))
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                model = load(path)
        except ValueError:
            continue
        if model._model.schema == fit_model(case)._model.schema:
            loaded_count += 1
            predictions = compute_predictions(model, X)
            assert all(np.isfinite(values).all() for values in predictions.values())
            *_, last_stage = model.staged_predict(X)
            assert (last_stage == predictions["predict"]).all()
    assert 0 < loaded_count < 300
