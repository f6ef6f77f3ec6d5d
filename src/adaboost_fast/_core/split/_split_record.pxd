from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from ..data._sorted_feature cimport SortedFeature
from ..histogram._node_histogram cimport FeatureHistogram
from ..kernels._samples cimport BinRule
from ..kernels._split cimport SplitCandidate
from ._category_sets cimport CategorySetStore
from ._node_context cimport NodeContext
from ._workspace cimport SplitSearchState, ThreadWorkspace


# A node's chosen split, as plain data.
ctypedef struct SplitRecord:
    int32_t feature  # -1 if the node has no split
    int32_t category_set  # its index in the CategorySetStore; -1 if numeric
    double gain
    double midpoint  # scikit-learn's threshold, for values cast to float32
    double threshold  # the same boundary, for the values as given
    bint missing_go_to_left, has_missing_values
    # The bins that may have rows on both sides. Lower ones go left, higher ones right.
    int32_t first_straddling_bin, last_straddling_bin
    uint32_t left_entry_count  # of the node's rows in the bin that it splits, if any
    int64_t histogram_offset  # of the feature


cdef inline SplitRecord make_empty_record() noexcept nogil:
    return SplitRecord(-1, -1, -INFINITY, 0, 0, False, False, 0, 0, 0, 0)


cdef inline BinRule get_bin_rule(const SplitRecord* split) noexcept nogil:
    """For a numeric split."""
    return BinRule(
        split.first_straddling_bin - 1, split.last_straddling_bin,
        split.missing_go_to_left,
    )


cdef SplitRecord make_split_record(
    const NodeContext* node, SplitSearchState* state, const FeatureHistogram* histogram,
    const SplitCandidate* candidate, CategorySetStore category_sets,
    ThreadWorkspace* workspace,
) noexcept nogil
cdef void set_default_direction(
    SplitRecord* split, bint is_left_larger, CategorySetStore category_sets
) noexcept nogil
cdef const uint8_t* get_bin_directions(
    const SplitRecord* split, const SortedFeature* feature,
    CategorySetStore category_sets, uint8_t* buffer,
) noexcept nogil
