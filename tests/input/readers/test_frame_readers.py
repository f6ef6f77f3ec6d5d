"""The encoding is the same for every data frame library, dtype and file format."""

import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast._input import encode_training_data
from helpers.paths import REAL_DATA_DIRECTORY
from input.encoding_helpers import make_frame, to_dense

DATETIMES = [datetime(1970, 1, 2, 0, 0, 0, 250_000), None, datetime(1969, 12, 31)]
DURATIONS = [timedelta(seconds=1.5), None, timedelta(hours=-1)]
TIMES = [time(0, 1, 0, 500_000), None, time(1)]
DATES = [date(1970, 1, 2), None, date(1969, 12, 31)]
STRINGS = ["b", None, "a"]
DECIMALS = [Decimal("0.1"), None, Decimal(3)]


# (expected kind, expected numbers, equivalent columns of three rows)
COLUMNS = [
    (
        "number",
        [1, np.nan, 0],
        [
            *(
                pd.Series([1, None, 0], dtype=dtype)
                for dtype in ["Int8", "UInt64", "Float32", "boolean", "f2", "O"]
            ),
            pd.Series([1, None, 0], dtype="int64[pyarrow]"),
            pd.Series([1, np.nan, 0], dtype="Sparse[float]"),
            pd.Series([True, np.nan, False]),
            pd.Series(["True", None, "false"]),
            pd.Series(["1", "", " 0.0"]),
            *(
                pl.Series([1, None, 0]).cast(dtype)
                for dtype in [pl.UInt8, pl.Int128, pl.Float16, pl.Boolean, pl.String]
            ),
            *(pa.array([1, None, 0]).cast(t) for t in ["int8", "bool", "float16"]),
        ],
    ),
    (
        "number",
        [0.1, np.nan, 3],
        [pd.Series(DECIMALS), pl.Series(DECIMALS), pa.array(DECIMALS)],
    ),
    (
        "levels",
        [1, np.nan, 0],
        [
            *(
                pd.Series(STRINGS, dtype=dtype)
                for dtype in ["O", "str", "string[python]", "string[pyarrow]"]
            ),
            pd.Series(STRINGS, dtype=pd.CategoricalDtype(["z", "b", "a"])),
            pd.Series(["b", "", "a"]),
            pl.Series(STRINGS),
            pl.Series(STRINGS, dtype=pl.Categorical),
            pl.Series(STRINGS, dtype=pl.Enum(["z", "b", "a"])),
            pl.Series([b"b", None, b"a"]),
            *(
                pa.array(STRINGS, t)
                for t in [pa.string(), pa.string_view(), pa.binary()]
            ),
            pa.array(STRINGS).dictionary_encode(null_encoding="encode"),
            pa.array(STRINGS, pa.dictionary(pa.uint8(), pa.string())),
            pa.chunked_array(
                [pa.array([each], "str").dictionary_encode() for each in STRINGS]
            ),
        ],
    ),
    (
        "datetime",
        [86400.25, np.nan, -86400],
        [
            *(pd.Series(DATETIMES, dtype=t) for t in ["M8[ms]", "M8[ns]", "O"]),
            pd.Series(DATETIMES).dt.tz_localize(UTC).dt.tz_convert("Asia/Tokyo"),
            pd.Series(DATETIMES).dt.to_period("ms"),
            pd.Series(["1970-01-02T01:00:00.25+01:00", None, "1969-12-31"]),
            pl.Series(DATETIMES).dt.convert_time_zone("Asia/Tokyo"),
            pa.array(DATETIMES, pa.timestamp("ns", "Asia/Tokyo")),
        ],
    ),
    (
        "datetime",
        [86400, np.nan, -86400],
        [
            pd.Series(DATES),
            pl.Series(DATES),
            pa.array(DATES),
            pa.array(DATES, "date64"),
        ],
    ),
    (
        "duration",
        [1.5, np.nan, -3600],
        [
            pd.Series(DURATIONS),
            pd.Series(DURATIONS, dtype=object),
            pd.Series(DURATIONS).astype(str),
            pl.Series(DURATIONS),
            pl.Series(DURATIONS).dt.to_string("iso"),
            pa.array(DURATIONS),
        ],
    ),
    (
        "time of day",
        [60.5, np.nan, 3600],
        [
            pd.Series(TIMES),
            pd.Series(["00:01:00.5", None, "01:00"]),
            pl.Series(TIMES),
            pa.array(TIMES),
            pa.array(TIMES, pa.time32("ms")),
        ],
    ),
]


def repeat_as_frame(column, repeats=1):
    if isinstance(column, pd.Series):
        return pd.concat([column.to_frame("x")] * repeats)
    if isinstance(column, pl.Series):
        return pl.concat([column.to_frame("x")] * repeats)
    return pa.concat_tables([pa.table({"x": column})] * repeats)


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize(
    ("kind", "expected", "column", "reference"),
    [
        (kind, expected, column, group[0])
        for kind, expected, group in COLUMNS
        for column in group
    ],
)
def test_equivalent_dtypes_have_the_same_encoding(
    kind, expected, column, reference, repeats
):
    X = repeat_as_frame(column, repeats)
    schema, matrix = encode_training_data(X)
    assert schema.get_column(0).kind == kind
    assert_array_equal(to_dense(matrix)[:, 0], expected * repeats)
    assert to_dense(matrix).dtype.char in "fd"
    other_schema, _ = encode_training_data(repeat_as_frame(reference))
    assert_array_equal(to_dense(other_schema.encode(X, "Model")), to_dense(matrix))


@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize(
    "empty",
    [
        *(pd.Series([None], dtype=t) for t in ["O", "f8", "str", "category", "M8[s]"]),
        *(pl.Series([None], dtype=t) for t in [pl.Null, pl.String, pl.Int8, pl.Time]),
        *(pa.array([None], t) for t in ["null", "string", "bool", "date32"]),
    ],
)
def test_all_null_column_is_missing(empty, repeats):
    X = repeat_as_frame(empty, repeats)
    assert np.isnan(to_dense(encode_training_data(X)[1])).all()
    for _, _, group in COLUMNS:
        schema, _ = encode_training_data(repeat_as_frame(group[0]))
        assert np.isnan(to_dense(schema.encode(X, "Model"))).all()


def make_all_dtypes_frame():
    generator = np.random.default_rng(0)

    def sample_values(values, dtype=None):
        return pd.Series(values, dtype=dtype).sample(
            200, replace=True, random_state=generator, ignore_index=True
        )

    ticks = pd.Series(generator.integers(-(10**18), 10**18, 200))
    return pd.DataFrame(
        {
            "count": sample_values([1, 2, None], "Int64"),
            "text": sample_values(["é", "a,b", "7", None]),
            "flag": sample_values([True, False, None], "boolean"),
            "flag category": sample_values([True, False, None], "category"),
            "code": sample_values([10, 2, None], "Int64").astype("category"),
            "zip": sample_values(["01234", "99999"], "category"),
            "dose": sample_values([0.1, 0.7], "f4").astype("category"),
            "size": sample_values(
                ["S", "L"], pd.CategoricalDtype(["S", "M", "L"], ordered=True)
            ),
            "when": ticks.astype("M8[ns]")
            .dt.tz_localize(UTC)
            .dt.tz_convert("Etc/GMT+5"),
            "day": sample_values(DATES),
            "day category": sample_values(
                pd.to_datetime(["2020-01-01", "2021-01-01"]), "category"
            ),
            "clock": sample_values(TIMES),
            "wait": (ticks // 1000).astype("m8[ns]"),
        }
    )


@pytest.mark.parametrize(
    "reload",
    [
        lambda X: pd.read_csv(io.StringIO(X.to_csv(index=False))),
        lambda X: pd.read_csv(io.StringIO(X.to_csv(index=False)), dtype=str),
        lambda X: pl.read_csv(io.StringIO(X.to_csv(index=False))),
        lambda X: pd.read_parquet(io.BytesIO(X.to_parquet())),
        lambda X: pd.read_parquet(io.BytesIO(X.to_parquet()), dtype_backend="pyarrow"),
        lambda X: pl.read_parquet(io.BytesIO(X.to_parquet())),
        lambda X: X.astype(object),
        pa.table,
        pa.record_batch,
    ],
)
def test_encoding_is_unchanged_by_a_file_round_trip(reload):
    X = make_all_dtypes_frame()
    schema, matrix = encode_training_data(X)
    assert_array_equal(to_dense(schema.encode(reload(X), "Model")), to_dense(matrix))
    one_row = schema.encode(reload(X[:1]), "Model")
    assert_array_equal(to_dense(one_row), to_dense(matrix)[:1])


@pytest.mark.parametrize(
    ("fitted", "new_values", "message"),
    [
        ([1.5], ["tall"], "expected a number, got 'tall'"),
        ([1.5], DATETIMES[:1], "expected a number, got a datetime"),
        (
            DATETIMES,
            ["01/02/2020"],
            "'01/02/2020', which is an ambiguous datetime.*ISO 8601",
        ),
        (DATETIMES, ["2020-13-45"], "expected a datetime"),
        (DATETIMES, [1.7e9], "expected a datetime, got a number"),
        (DURATIONS, DATES, "expected a duration"),
        (STRINGS, [0, 1], "expected strings, as at fit, got a number"),
        (["01", "1", "a"], [1], "matches both categories '01' and '1'"),
    ],
)
def test_changed_type_raises_with_the_column_name(fitted, new_values, message):
    schema, _ = encode_training_data(pd.DataFrame({"x": fitted}))
    with pytest.raises(ValueError, match=f"column 'x'.*{message}"):
        schema.encode(pd.DataFrame({"x": new_values}), "Model")


@pytest.mark.parametrize("build", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("value", [[1, 2], {"a": 1}])
def test_nested_values_raise_with_the_column_name(build, value):
    with pytest.raises(TypeError, match=r"column 'x'.*must be a string, a number"):
        encode_training_data(build({"x": [value]}))


@pytest.mark.parametrize("build", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("n_rows", [1, 3000])
@pytest.mark.parametrize("dtypes", ["fi", "fl", "f?", "Ll", "b?", "dd", "fI"])
def test_mixed_numeric_dtypes_are_not_rounded(build, n_rows, dtypes):
    columns = [np.full(n_rows, 2**24 + 1).astype(dtype) for dtype in dtypes]
    matrix = encode_training_data(build(dict(zip("ab", columns, strict=True))))[1]
    assert_array_equal(to_dense(matrix), np.column_stack(columns))
    assert to_dense(matrix).dtype != object


def test_wide_frame_is_encoded_like_its_columns():
    X = make_all_dtypes_frame().assign(
        plain=0.5, span=timedelta(1), mixed=pd.Series([1, "a"])
    )
    matrix = to_dense(encode_training_data(X)[1])
    wide = to_dense(encode_training_data(pd.concat([X] * 10, axis=1))[1])
    assert_array_equal(wide, np.tile(matrix, 10))


@pytest.mark.parametrize("other_category_count", [5, 500])
def test_polars_categories_of_other_columns_are_ignored(other_category_count):
    other_column = pl.Series(
        map(str, range(other_category_count)), dtype=pl.Categorical
    )
    column = pl.Series(STRINGS * 50, dtype=other_column.dtype)
    schema, matrix = encode_training_data(repeat_as_frame(column))
    assert schema.get_column(0).categories == ("a", "b")
    assert_array_equal(matrix[0], [1, np.nan, 0] * 50)


def test_long_frames_are_not_copied():
    values = np.ones((3000, 2))
    matrix = encode_training_data(pd.DataFrame(values, copy=False))[1]
    assert np.shares_memory(matrix, values)
    for build in pd.DataFrame, pl.DataFrame, pa.table:
        X = build({"a": np.arange(3000), "b": np.ones(3000)})
        assert np.shares_memory(encode_training_data(X)[1][1], X["b"].to_numpy())


def test_unused_pandas_categories_are_ignored():
    column = pd.Series(pd.Categorical([500, None, 7, 500], range(1000)))
    schema, matrix = encode_training_data(repeat_as_frame(column))
    assert schema.get_column(0).categories == (7, 500)
    assert_array_equal(matrix[0], [1, np.nan, 0, 1])


@pytest.mark.parametrize("convert", [pa.table, pl.from_pandas, lambda X: X.astype(str)])
def test_periods_are_dates_in_every_container(convert):
    X = make_frame(pd.period_range("2000-01", periods=200, freq="M"))
    expected_schema, expected = encode_training_data(X)
    assert_array_equal(encode_training_data(convert(X))[1], expected)
    assert_array_equal(expected_schema.encode(convert(X), "Model"), expected)


@pytest.mark.parametrize("name", ["adult", "titanic", "flights"])
def test_real_data_has_the_same_encoding_in_every_library(name):
    path = REAL_DATA_DIRECTORY / f"{name}.parquet"
    if not path.exists():
        pytest.skip("the data set is absent")
    frame = pl.read_parquet(path, n_rows=20_000)
    schema, matrix = encode_training_data(frame)
    for X in frame.to_pandas(), frame.to_arrow():
        other_schema, other_matrix = encode_training_data(X)
        assert other_schema == schema
        assert_array_equal(to_dense(other_matrix), to_dense(matrix))
