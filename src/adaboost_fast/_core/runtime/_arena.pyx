"""Memory that is freed with its owner."""
cimport numpy as cnp
from libc.string cimport memset

import numpy as np

cnp.import_array()

cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__ /* detects overruns only between allocations */
    #define SLAB_SIZE 0
    #else
    #define SLAB_SIZE 32768
    #endif
    """
    const int64_t SLAB_SIZE  # small arrays share one allocation of this many bytes

cdef enum:
    CACHE_LINE_SIZE = 64


cdef class Arena:
    """Allocates cache-aligned memory through NumPy, which requests huge pages and
    raises MemoryError. Pages that are never written use no physical memory."""

    def __cinit__(self):
        self.arrays = []

    cdef void* allocate(self, int64_t count, int64_t item_size) except NULL:
        if <double>count * item_size > 2.0 ** 60:
            raise MemoryError(f"Cannot allocate {count} items of {item_size} bytes.")
        # A line of padding lets vector stores pass the end.
        cdef int64_t size = (count * item_size // CACHE_LINE_SIZE + 2) * CACHE_LINE_SIZE
        cdef cnp.npy_intp length
        if size > self.free_byte_count:
            self.free_byte_count = max(size, SLAB_SIZE)
            length = self.free_byte_count + CACHE_LINE_SIZE
            array = cnp.PyArray_EMPTY(1, &length, cnp.NPY_UINT8, False)
            self.arrays.append(array)
            self.free_start = cnp.PyArray_BYTES(array)
            self.free_start += -<size_t>self.free_start % CACHE_LINE_SIZE
        self.free_start += size
        self.free_byte_count -= size
        return self.free_start - size

    cdef void* allocate_zeroed(self, int64_t count, int64_t item_size) except NULL:
        return memset(self.allocate(count, item_size), 0, count * item_size)

    cdef void** allocate_per_thread(self, int thread_count, int64_t size) except NULL:
        """Return one zeroed item per thread. No two share a cache line."""
        cdef void** items = <void**>self.allocate(thread_count, sizeof(void*))
        cdef int thread
        for thread in range(thread_count):
            items[thread] = self.allocate_zeroed(1, size)
        return items

    cdef void* retain_array(self, array, dtype) except? NULL:
        """Return the data of `array` as a contiguous `dtype`, or NULL for None."""
        if array is None:
            return NULL
        array = np.require(array, dtype, ["C", "A"])
        self.arrays.append(array)
        return cnp.PyArray_DATA(array)


cdef int raise_memory_error(const char* message) except -1 with gil:
    raise MemoryError(message.decode())
