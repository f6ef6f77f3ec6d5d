"""A bitset of a node's rows, for filtering a feature's sorted entries."""
from libc.stdint cimport int64_t
from libc.string cimport memset

from ..kernels._samples cimport count_rows_below
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport STATIC
from ..runtime._integers cimport divide_up, get_part_start
from ._node_context cimport has_all_rows

ctypedef struct MarkingJob:
    const NodeContext* node
    uint64_t* words
    int64_t part_count


cdef void mark_node_rows(
    const NodeContext* node, NodeMembership* membership
) noexcept nogil:
    if not (membership.is_marked or has_all_rows(node)):
        get_kernels().samples.set_row_bits(node.rows, node.row_count, membership.words)
        membership.is_marked = True


cdef void mark_node_rows_in_parallel(
    const NodeContext* node, NodeMembership* membership, ParallelExecutor executor
) noexcept nogil:
    cdef MarkingJob job = MarkingJob(node, membership.words, executor.thread_count)
    if not has_all_rows(node):
        executor.try_run_tasks(
            mark_part, &job, job.part_count, 0.3 * node.row_count, STATIC, 0
        )
        membership.is_marked = True


cdef void clear_node_rows(
    const NodeContext* node, NodeMembership* membership
) noexcept nogil:
    cdef int64_t word_count = divide_up(node.training.row_count, 64)
    cdef uint32_t row
    if not membership.is_marked:
        return
    membership.is_marked = False
    if 8 * node.row_count > word_count:
        memset(membership.words, 0, word_count * sizeof(uint64_t))
        return
    for row in node.rows[:node.row_count]:
        membership.words[row // 64] = 0


cdef void mark_part(void* context, int64_t part, int _thread) noexcept nogil:
    cdef const MarkingJob* job = <MarkingJob*>context
    cdef int64_t start = find_word_start(job, part)
    get_kernels().samples.set_row_bits(
        job.node.rows + start, find_word_start(job, part + 1) - start, job.words
    )


cdef int64_t find_word_start(const MarkingJob* job, int64_t part) noexcept nogil:
    """Parts begin at a word, so that no two write the same one."""
    cdef const NodeContext* node = job.node
    cdef int64_t index = get_part_start(node.row_count, job.part_count, part)
    if index == node.row_count:
        return index
    return count_rows_below(node.rows, node.row_count, node.rows[index] // 64 * 64)
