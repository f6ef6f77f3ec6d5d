"""Read SciPy sparse matrices and arrays of any format, without densifying them."""

from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from .._messages import COMPLEX_DATA_MESSAGE
from .base import Matrix, TableReader, check_two_dimensions
from .numpy import to_core_array


class SparseReader(TableReader):
    def __init__(self, X: Any) -> None:
        if X.dtype.kind == "c":
            raise ValueError(COMPLEX_DATA_MESSAGE)
        check_two_dimensions(X, X.ndim)
        self.matrix = X
        self.shape = X.shape

    def read_numeric_matrix(self) -> Matrix:
        matrix = _create_validated_view(_to_compressed_format(self.matrix))
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        if matrix.dtype.kind != "f":
            matrix.data = matrix.data.astype(np.float64)
        return matrix

    def get_columns(self) -> NoReturn:
        raise ValueError(
            "Sparse input supports only numeric features, not categorical or time "
            "features. Pass a dense array or a data frame."
        )


def _to_compressed_format(X: Any) -> Any:
    """Convert to CSR or CSC, after validating the indices, which `tocsr` does not."""
    if X.format in {"csr", "csc"}:
        return X
    if X.format == "coo":
        X = sparse.coo_array((X.data, X.coords), shape=X.shape)
    elif X.format == "bsr":
        X = X.copy()
        X.check_format()
    return X.tocsr()


def _create_validated_view(X: Any) -> Any:
    """Wrap the buffers in a new object, so that the flags cached on X are not used."""
    array_type = sparse.csr_array if X.format == "csr" else sparse.csc_array
    buffers = to_core_array(X.data), X.indices, X.indptr
    data, indices, indptr = (
        np.require(buffer, requirements=["C", "A"]) for buffer in buffers
    )
    view = array_type((data, indices, indptr), shape=X.shape)
    # check_format skips this test if indptr[-1] is 0.
    if (view.indptr[1:] < view.indptr[:-1]).any():
        raise ValueError("The indptr of a sparse matrix must be non-decreasing.")
    view.check_format()
    return view
