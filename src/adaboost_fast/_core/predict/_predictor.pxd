from libc.stdint cimport int64_t

from ..kernels._predict cimport MergedStump, TransformParameters
from ..runtime._arena cimport Arena
from ._forest cimport Forest
from ._output_transform cimport OutputTransform


# The sum of all stumps on one categorical feature, in one output.
ctypedef struct CategoricalStump:
    int64_t tile_column, output
    int64_t table_start  # its first increment is for missing values
    int64_t category_count

# The stumps of a PredictorLayout that are merged, and so not in its Forest.
ctypedef struct StumpTable:
    const double* baseline_scores  # per output: the scores of all left leaves
    const MergedStump* numeric
    const int64_t* numeric_starts  # per output
    const CategoricalStump* categorical
    int64_t categorical_count
    const double* categorical_increments


cdef class Predictor:
    cdef Forest forest
    cdef StumpTable stumps
    cdef int64_t payload_table_size
    cdef Arena arena

    cdef const TransformParameters* check_transform(
        self, OutputTransform transform
    ) except NULL
