from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from ..kernels._common cimport LANES, MAX_BIN_COUNT
from ..kernels._data cimport ROW_MASK, Matrix, get_element


# One feature, sorted and divided into bins. Unlike LightGBM's, the bins do not restrict
# the thresholds; they only bound the search. Bin 0 holds the missing values. In a
# categorical feature, bin b is category b - 1.
ctypedef struct SortedFeature:
    int32_t index
    int32_t category_count  # 0 if numeric
    int32_t bin_count  # excludes bin 0
    int32_t cast_flags
    bint use_float64
    bint is_splittable
    bint is_discounted  # see split/_categorical.pyx
    uint32_t* entries  # rows with flags (see kernels/data.h), by increasing value
    int64_t capacity  # of `entries`
    uint32_t* bin_starts  # bin b is entries[bin_starts[b]:bin_starts[b + 1]]
    uint8_t* has_interior_splits  # per bin: whether it holds several distinct values
    uint8_t* bin_indices  # per row; NULL if very sparse, or over MAX_BIN_COUNT bins
    uint16_t* bin_indices_uint16  # per row, if over MAX_BIN_COUNT bins
    int32_t default_bin  # the bin whose rows `entries` omits, or 0
    double default_value


# The rows of X that a fit uses.
ctypedef struct TrainingMatrix:
    const Matrix* matrix
    int64_t row_count
    const int64_t* rows  # per training row: its index in `matrix`


cdef inline double get_exact_value(
    const TrainingMatrix* training, const SortedFeature* feature, uint32_t entry
) noexcept nogil:
    return get_element(training.matrix, training.rows[entry & ROW_MASK], feature.index)


cdef inline double get_feature_value(
    const TrainingMatrix* training, const SortedFeature* feature, uint32_t entry
) noexcept nogil:
    """Return a training row's value at the precision that the search compares."""
    cdef double value = get_exact_value(training, feature, entry)
    return value if feature.use_float64 else <float>value + <float>0


cdef inline int64_t get_bin_stride(const SortedFeature* feature) noexcept nogil:
    """Return the distance between its bins in a histogram."""
    return 1 if feature.category_count > MAX_BIN_COUNT else LANES


cdef inline uint32_t get_bin_size(
    const SortedFeature* feature, int64_t bin
) noexcept nogil:
    return feature.bin_starts[bin + 1] - feature.bin_starts[bin]


cdef inline int64_t get_entry_count(const SortedFeature* feature) noexcept nogil:
    return feature.bin_starts[feature.bin_count + 1]
