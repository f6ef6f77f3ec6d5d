# A binary max-heap, in an array that its user allocates.
from libc.stdint cimport int32_t, int64_t


ctypedef struct HeapItem:
    double priority
    int32_t value

ctypedef struct Heap:
    HeapItem* items
    int64_t size


cdef inline void push_heap(Heap* heap, int32_t value, double priority) noexcept nogil:
    cdef int64_t index = heap.size
    heap.size += 1
    while index and heap.items[(index - 1) // 2].priority < priority:
        heap.items[index] = heap.items[(index - 1) // 2]
        index = (index - 1) // 2
    heap.items[index] = HeapItem(priority, value)


cdef inline int32_t pop_heap(Heap* heap) noexcept nogil:
    heap.size -= 1
    cdef HeapItem* items = heap.items
    cdef HeapItem top = items[0], last = items[heap.size]
    cdef int64_t index = 0, child = 1
    while child < heap.size:
        if child + 1 < heap.size:
            child += items[child + 1].priority > items[child].priority
        if items[child].priority <= last.priority:
            break
        items[index] = items[child]
        index, child = child, 2 * child + 1
    items[index] = last
    return top.value
