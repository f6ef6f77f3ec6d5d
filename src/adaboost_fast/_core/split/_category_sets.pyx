"""The category directions of one tree's splits, which vary in size."""
cimport cython
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ..kernels._common cimport fetch_add_relaxed
from ..kernels._samples cimport COMPARE_VALUE


@cython.final
cdef class CategorySetStore:
    """Holds up to `capacity` sets between calls of `clear`. Threads may create sets
    concurrently."""

    def __cinit__(self, int64_t capacity):
        self.arena = Arena()
        self.directions = <uint8_t**>self.arena.allocate(capacity, sizeof(void*))
        self.sizes = <int64_t*>self.arena.allocate(capacity, sizeof(int64_t))

    def __dealloc__(self):
        self.clear()

    cdef int32_t create_set(self, int64_t size) noexcept nogil:
        """Return the index of a set of `size` bins without a direction, or -1."""
        cdef uint8_t* directions = <uint8_t*>malloc(size)
        if not directions:
            self.is_out_of_memory = True
            return -1
        memset(directions, COMPARE_VALUE, size)
        cdef int32_t index = fetch_add_relaxed(&self.count, 1)
        self.directions[index], self.sizes[index] = directions, size
        return index

    cdef void set_default_direction(
        self, int32_t index, uint8_t direction
    ) noexcept nogil:
        """Assign `direction` to the bins of a set that have none."""
        cdef uint8_t* directions = self.directions[index]
        cdef int64_t bin
        for bin in range(self.sizes[index]):
            if directions[bin] == COMPARE_VALUE:
                directions[bin] = direction

    cdef void clear(self) noexcept nogil:
        while self.count:
            self.count -= 1
            free(self.directions[self.count])
