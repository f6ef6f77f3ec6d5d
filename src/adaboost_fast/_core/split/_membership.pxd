from libc.stdint cimport uint32_t, uint64_t

from ..runtime._executor cimport ParallelExecutor
from ._node_context cimport NodeContext


# A bit per training row. All are clear between searches.
ctypedef struct NodeMembership:
    uint64_t* words
    bint is_marked


cdef inline uint32_t is_member(const uint64_t* words, uint32_t row) noexcept nogil:
    return words[row // 64] >> row % 64 & 1


cdef void mark_node_rows(
    const NodeContext* node, NodeMembership* membership
) noexcept nogil
cdef void mark_node_rows_in_parallel(
    const NodeContext* node, NodeMembership* membership, ParallelExecutor executor
) noexcept nogil
cdef void clear_node_rows(
    const NodeContext* node, NodeMembership* membership
) noexcept nogil
