"""A row's weighted median after every round, at little more than the cost of one."""
from libc.stdint cimport int32_t, uint32_t

from ..runtime._sort cimport sort_keys

# A row's predictions in sorted order, as a doubly linked list of positions.
ctypedef struct SortedList:
    uint64_t* keys  # rank << 32 | tree
    int32_t* positions  # per tree
    int32_t* previous  # writable up to index `count`
    int32_t* next  # writable from index -1


cdef inline SortedList divide_scratch(uint64_t* scratch, int64_t count) noexcept nogil:
    cdef int32_t* positions = <int32_t*>(scratch + count)
    return SortedList(scratch, positions, positions + count, positions + 2 * count + 2)


cdef void compute_staged_medians(
    const StagedMedianContext* context, const double* ranks, uint64_t* scratch,
    double* out,
) noexcept nogil:
    """Sort the predictions, then unlink the trees from last to first. The median moves
    by a position or two each time."""
    cdef const double* weights = context.estimator_weights
    cdef int64_t tree, position, count = context.end_round
    cdef SortedList items = divide_scratch(scratch, count)
    cdef uint64_t* keys = items.keys
    cdef double total = 0, weight_below = 0  # of the items before `median`
    cdef int32_t median = 0
    for tree in range(count):
        keys[tree] = <uint64_t>ranks[tree * context.rank_stride] << 32 | tree
        total += weights[tree]
    sort_keys(keys, count)
    for position in range(count):
        items.positions[<uint32_t>keys[position]] = position
        items.previous[position], items.next[position] = position - 1, position + 1
    for tree in reversed(range(context.first_round, count)):
        while items.previous[median] >= 0 and 2 * weight_below >= total:
            median = items.previous[median]
            weight_below -= weights[<uint32_t>keys[median]]
        while 2 * (weight_below + weights[<uint32_t>keys[median]]) < total:
            weight_below += weights[<uint32_t>keys[median]]
            median = items.next[median]
        out[(tree - context.first_round) * context.out_stride] = (
            context.leaf_values[keys[median] >> 32]
        )
        position = items.positions[tree]
        total -= weights[tree]
        if position < median:
            weight_below -= weights[tree]
        elif position == median and items.next[position] < count:
            median = items.next[position]
        elif position == median and tree:
            median = items.previous[position]
            weight_below -= weights[<uint32_t>keys[median]]
        items.next[items.previous[position]] = items.next[position]
        items.previous[items.next[position]] = items.previous[position]
