"""Describes an encoded X to the kernels, without copying it."""
cimport numpy as cnp
from libc.math cimport isinf

from ..kernels._data cimport (
    FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64,
    StridedArray, get_element, get_index, get_value,
)

cnp.import_array()

cdef dict ELEMENT_TYPES = {
    "f8": FLOAT64, "f4": FLOAT32, "b1": UINT8,
    "i8": INT64, "i4": INT32, "i2": INT16, "i1": INT8,
    "u8": UINT64, "u4": UINT32, "u2": UINT16, "u1": UINT8,
}


cdef StridedArray describe_array(cnp.ndarray array) except *:
    cdef StridedArray result
    if not cnp.PyArray_ISBEHAVED_RO(array):
        raise TypeError("Expected an aligned array in native byte order.")
    result.data = cnp.PyArray_BYTES(array)
    result.stride = array.strides[0]
    if cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT64:
        result.type = FLOAT64
    else:
        result.type = ELEMENT_TYPES[array.dtype.str[1:]]
    return result


cdef class MatrixView:
    """`X` is a 2-D array, a list of columns, or a sparse matrix, which is converted to
    `sparse_format`."""

    def __cinit__(self, X, str sparse_format, feature_names=None):
        cdef Matrix* matrix = &self.matrix
        cdef StridedArray* columns
        cdef Py_ssize_t index
        self.source, self.feature_names = X, feature_names
        if isinstance(X, cnp.ndarray):
            matrix.row_count, matrix.feature_count = X.shape
            matrix.values = describe_array(X)
            matrix.feature_stride = (<cnp.ndarray>X).strides[1]
        elif isinstance(X, list):
            matrix.row_count, matrix.feature_count = len(X[0]), len(X)
            self.arena = Arena()
            columns = <StridedArray*>self.arena.allocate(len(X), sizeof(StridedArray))
            for index, column in enumerate(X):
                if column.shape != (matrix.row_count,):
                    raise ValueError(
                        f"The columns of X differ in length: column {index} has shape "
                        f"{column.shape}, and column 0 has {matrix.row_count} rows."
                    )
                columns[index] = describe_array(column)
            matrix.columns = columns
        else:
            X = X.asformat(sparse_format)
            if sparse_format == "csc" and not X.has_sorted_indices:
                X = X.sorted_indices()
            self.source = X.data, X.indptr, X.indices
            matrix.row_count, matrix.feature_count = X.shape
            matrix.is_sparse = True
            matrix.values = describe_array(X.data)
            matrix.indptr = describe_array(X.indptr)
            matrix.indices = describe_array(X.indices)

    @property
    def row_count(self):
        return self.matrix.row_count

    def raise_infinity_error(self, feature):
        column = repr(self.feature_names[feature]) if self.feature_names else feature
        raise ValueError(
            f"Input X contains infinity in column {column}. Replace it with a finite "
            "value, or with NaN to mark it as missing."
        )


cdef int64_t find_infinite_feature(const Matrix* matrix, int64_t first_row) noexcept:
    """Return the feature of the first infinity in a dense or CSR matrix, from
    `first_row` on."""
    cdef int64_t row, index
    for row in range(first_row, matrix.row_count):
        if matrix.is_sparse:
            for index in range(
                get_index(matrix.indptr, row), get_index(matrix.indptr, row + 1)
            ):
                if isinf(get_value(matrix.values, index)):
                    return get_index(matrix.indices, index)
        else:
            for index in range(matrix.feature_count):
                if isinf(get_element(matrix, row, index)):
                    return index
    return 0
