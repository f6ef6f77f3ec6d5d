"""A NumPy array that code without the GIL can append to."""
cimport cython
cimport numpy as cnp
from cpython.bytearray cimport PyByteArray_FromStringAndSize

import numpy as np

cnp.import_array()


@cython.final
cdef class DynamicArray:
    def __cinit__(self, dtype, tuple item_shape=()):
        self.array = np.empty((1, *item_shape), dtype)
        self.data = cnp.PyArray_BYTES(self.array)
        self.capacity, self.item_size = 1, self.array.nbytes

    def get_view(self):
        """Return the current items. The view stays valid after a reallocation."""
        return self.array[:self.length]

    def extend(self, items):
        self.append(len(items), 64)
        self.array[self.length - len(items):self.length] = items

    cdef void* append(self, int64_t count, double expected_repeats) except NULL nogil:
        """Add `count` uninitialized items, and return the first."""
        self.reserve(count, expected_repeats)
        self.length += count
        return self.data + (self.length - count) * self.item_size

    cdef int reserve(self, int64_t count, double expected_repeats) except -1 nogil:
        """Ensure capacity for `count` more items. `expected_repeats` estimates the
        number of later requests of that size, to avoid copies."""
        if self.length + count > self.capacity:
            self.grow(count, expected_repeats)
        return 0

    # Separate, since Cython takes the GIL in every call of a function that may need it.
    cdef int grow(self, int64_t count, double expected_repeats) except -1 with gil:
        # The estimate is capped, because a fit may stop early.
        cdef double extra_count = min(
            1.5 * count * expected_repeats, 2.0 ** 30 / self.item_size,
            max(2.0 ** 20 / self.item_size, 16.0 * (self.length + count)),
        )
        cdef int64_t capacity = 2 * self.length + count + <int64_t>extra_count
        # NumPy would request huge pages, which a virtual machine is slow to supply.
        memory = PyByteArray_FromStringAndSize(NULL, capacity * self.item_size)
        array = np.ndarray((capacity, *self.array.shape[1:]), self.array.dtype, memory)
        array[:self.length] = self.get_view()
        self.array, self.data, self.capacity = array, cnp.PyArray_BYTES(array), capacity
        return 0
