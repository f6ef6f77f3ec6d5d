from libc.stdint cimport int64_t, uint64_t


ctypedef struct StagedMedianContext:
    const double* estimator_weights
    const double* leaf_values  # by rank
    int64_t first_round, end_round  # whose medians are written
    int64_t rank_stride, out_stride  # from one tree to the next


cdef inline int64_t get_median_scratch_size(int64_t tree_count) noexcept nogil:
    """Return the 8-byte words of `scratch` that `compute_staged_medians` needs."""
    return 3 * (tree_count + 1)


cdef void compute_staged_medians(
    const StagedMedianContext* context, const double* ranks, uint64_t* scratch,
    double* out,
) noexcept nogil
