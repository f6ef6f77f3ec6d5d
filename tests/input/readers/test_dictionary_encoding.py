"""Arrow string columns are dictionary-encoded by the compiled core."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from adaboost_fast._core.data._dictionary_encoding import dictionary_encode
from adaboost_fast._input import encode_training_data

# Lengths near the 12 inline bytes of a view and the 32-byte key prefix, with strings
# that differ only in their last characters.
STRINGS = st.none() | st.builds(
    lambda length, tail: "x" * length + tail,
    st.sampled_from([0, 7, 11, 24, 31, 32, 39, 70]),
    st.text("x\0é", max_size=3),
)


@given(
    st.lists(st.lists(STRINGS, max_size=150), min_size=1, max_size=3), st.integers(0, 9)
)
def test_strings_are_encoded_in_every_arrow_layout(chunks, offset):
    chunks = [[*chunk, "last"] for chunk in chunks]
    offset = min(offset, len(chunks[0]) - 1)
    expected = [text for chunk in chunks for text in chunk][offset:]
    columns = [
        pa.chunked_array(chunks, dtype)
        for dtype in (pa.string(), pa.large_string(), pa.string_view())
    ]
    for column in *columns, pl.concat(map(pl.Series, chunks), rechunk=False):
        values, codes = dictionary_encode(column[offset:])
        assert len(set(values)) == len(values)
        assert [[*values, None][code] for code in codes] == expected


def test_codes_are_stable_when_the_hash_table_grows():
    strings = [f"customer {index}" for index in range(50_000)]
    values, codes = dictionary_encode(pl.Series(strings * 2))
    assert values == strings
    assert_array_equal(codes, np.arange(100_000) % 50_000)


@pytest.mark.parametrize(
    ("dtype", "offset_dtype"), [("string", "i4"), ("large_string", "i8")]
)
@pytest.mark.parametrize("offset", [-1, 1, 201, 2**30])
def test_corrupt_offset_raises(dtype, offset_dtype, offset):
    offsets = np.arange(0, 201, 2, offset_dtype)
    offsets[50] = offset
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"ab" * 100)]
    column = pa.Array.from_buffers(pa.type_for_alias(dtype), 100, buffers)
    with pytest.raises(ValueError, match=r"column 'x'.*out of bounds"):
        encode_training_data(pa.table({"x": column}))


@pytest.mark.parametrize("field", ["length", "buffer_index", "offset"])
@pytest.mark.parametrize("value", [-1, 21, 2**30])
def test_corrupt_view_raises(field, value):
    fields = "length", "prefix", "buffer_index", "offset"
    views = np.zeros(100, [(name, np.int32) for name in fields])
    views["length"] = 20
    views[field][50] = value
    buffers = [None, pa.py_buffer(views), pa.py_buffer(bytes(20))]
    column = pa.Array.from_buffers(pa.string_view(), 100, buffers)
    with pytest.raises(ValueError, match=r"column 'x'.*out of bounds"):
        encode_training_data(pa.table({"x": column}))


def test_non_string_column_raises():
    with pytest.raises(TypeError, match="expected Arrow strings"):
        dictionary_encode(pa.chunked_array([[1]]))
