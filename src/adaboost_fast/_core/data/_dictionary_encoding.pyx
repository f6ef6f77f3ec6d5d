"""Dictionary encoding of string columns, read through the Arrow C stream interface.

The first 32 bytes of a string are hashed and compared as four words, without branching
on its length. Measured on 50,000 to 1,000,000 rows with 16 to 50,000 distinct strings,
`pyarrow.compute.dictionary_encode` takes 1.3 to 1.5 times as long, and polars' cast to
Categorical 1.6 to 3.8 times. Encoding dominates `predict` on such columns, which they
would slow down by factors of 1.2 to 1.3 and 1.4 to 2.1.

Offsets and views are checked against the bounds that the interface provides. It does
not provide the size of a data buffer with offsets, so the last offset is trusted.
"""
cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ..runtime._arena cimport Arena

import numpy as np

cnp.import_array()

cdef extern from "kernels/data/arrow.h":
    ctypedef struct ArrowSchema:
        const char* format
        void release(ArrowSchema*)
    ctypedef struct ArrowArray:
        int64_t length, null_count, offset, n_buffers
        const void** buffers
        void release(ArrowArray*)
    ctypedef struct ArrowArrayStream:
        int get_schema(ArrowArrayStream*, ArrowSchema*)
        int get_next(ArrowArrayStream*, ArrowArray*)

# Buffers: validity, offsets, data; or validity, views, data..., data buffer sizes.
cdef enum StringLayout:
    OFFSETS_32, OFFSETS_64, VIEWS

cdef enum:
    BATCH_SIZE = 64  # hashing and lookup are separate loops, which pipeline better
    PREFIX_SIZE = 32  # in bytes, like the next two
    VIEW_SIZE = 16
    MAX_INLINE_LENGTH = 12  # a longer string is stored outside its view

ctypedef struct StringKey:
    uint64_t prefix[4]  # the first PREFIX_SIZE bytes, zero-padded
    const char* data
    int64_t length  # -1 for a null
    uint64_t hash

LAYOUTS_BY_FORMAT = {b"u": OFFSETS_32, b"U": OFFSETS_64, b"vu": VIEWS}

# Ones, then zeros: the window at PREFIX_SIZE - n selects the first n bytes.
cdef uint8_t PREFIX_MASKS[2 * PREFIX_SIZE]
memset(PREFIX_MASKS, 0xff, PREFIX_SIZE)


def dictionary_encode(column):
    """Return the distinct strings and each row's index in them, -1 for a null.

    `column` has at least one row and implements `__arrow_c_stream__`.
    """
    capsule = column.__arrow_c_stream__()
    cdef ArrowArrayStream* stream = <ArrowArrayStream*>PyCapsule_GetPointer(
        capsule, "arrow_array_stream"
    )
    cdef ArrowSchema schema
    if stream.get_schema(stream, &schema):
        raise ValueError("its Arrow stream failed in get_schema")
    arrow_format = <bytes>schema.format
    schema.release(&schema)
    if arrow_format not in LAYOUTS_BY_FORMAT:
        raise TypeError(f"expected Arrow strings, got the format {arrow_format!r}")
    cdef StringLayout layout = LAYOUTS_BY_FORMAT[arrow_format]

    cdef StringDictionary dictionary = StringDictionary()
    cdef Chunk chunk
    chunks, codes = [], []  # The dictionary's keys point into the chunks.
    while True:
        chunk = Chunk()
        if stream.get_next(stream, &chunk.array):
            raise ValueError("its Arrow stream failed in get_next")
        if not chunk.array.release:
            break
        if chunk.array.length:
            chunks.append(chunk)
            codes.append(dictionary.encode_chunk(&chunk.array, layout))
    strings = dictionary.decode_keys()
    return strings, codes[0] if len(codes) == 1 else np.concatenate(codes)


@cython.final
cdef class Chunk:
    """Owns an ArrowArray."""
    cdef ArrowArray array

    def __dealloc__(self):
        if self.array.release:
            self.array.release(&self.array)


@cython.final
cdef class StringDictionary:
    """A hash table with linear probing and a load factor of at most 1/4."""
    cdef StringKey* keys  # in order of insertion
    cdef int64_t* slots  # an index in `keys`, or -1 if empty
    cdef int64_t key_count, log2_slot_count
    cdef Arena arena

    def __cinit__(self):
        self.resize_table(9)

    cdef int resize_table(self, int64_t log2_slot_count) except -1:
        cdef int64_t index, slot_count = 1LL << log2_slot_count
        cdef int64_t capacity = slot_count // 4
        cdef Arena arena = Arena()
        cdef StringKey* keys = <StringKey*>arena.allocate(capacity, sizeof(StringKey))
        self.slots = <int64_t*>arena.allocate(slot_count, sizeof(int64_t))
        memset(self.slots, 0xff, slot_count * sizeof(int64_t))
        for index in range(self.key_count):
            keys[index] = self.keys[index]
        self.keys, self.log2_slot_count, self.arena = keys, log2_slot_count, arena
        for index in range(self.key_count):
            self.find_slot(keys + index)[0] = index
        return 0

    cdef inline int64_t* find_slot(self, const StringKey* key) noexcept:
        """Return the slot of `key`, or the empty slot in which to insert it."""
        cdef uint64_t index = key.hash >> (64 - self.log2_slot_count)
        while (
            self.slots[index] >= 0
            and not are_keys_equal(self.keys + self.slots[index], key)
        ):
            index = (index + 1) & ((1LL << self.log2_slot_count) - 1)
        return self.slots + index

    cdef encode_chunk(self, const ArrowArray* array, StringLayout layout):
        cdef cnp.ndarray code_array = np.empty(array.length, np.intp)
        cdef cnp.npy_intp* codes = <cnp.npy_intp*>cnp.PyArray_DATA(code_array)
        cdef StringKey batch[BATCH_SIZE]
        cdef int64_t start, count
        for start in range(0, array.length, BATCH_SIZE):
            count = min(array.length - start, <int64_t>BATCH_SIZE)
            read_keys(array[0], layout, array.offset + start, count, batch)
            self.encode_keys(batch, count, codes + start)
        return code_array

    cdef int encode_keys(
        self, const StringKey* batch, int64_t count, cnp.npy_intp* codes
    ) except -1:
        """Write the code of each key, inserting those that are new."""
        cdef int64_t index
        cdef int64_t* slot
        for index in range(count):
            if batch[index].length < 0:
                codes[index] = -1
                continue
            slot = self.find_slot(batch + index)
            if slot[0] < 0:
                self.keys[self.key_count], slot[0] = batch[index], self.key_count
                self.key_count += 1
            codes[index] = slot[0]
            if self.key_count == 1LL << (self.log2_slot_count - 2):
                self.resize_table(self.log2_slot_count + 1)
        return 0

    cdef list decode_keys(self):
        cdef const StringKey* key
        return [
            key.data[:key.length].decode() if key.length else ""
            for key in self.keys[:self.key_count]
        ]


cdef int read_keys(
    ArrowArray array, StringLayout layout, int64_t start, int64_t count, StringKey* keys
) except -1:
    """Fill `keys` from `count` rows. `start` includes `array.offset`."""
    cdef const uint8_t* validity = <uint8_t*>array.buffers[0]
    cdef int64_t row, readable_size
    cdef StringKey* key
    for row in range(start, start + count):
        key = keys + (row - start)
        if validity and not validity[row >> 3] >> (row & 7) & 1:
            key.length = -1
            continue
        if layout == VIEWS:
            readable_size = locate_by_view(&array, row, key)
        else:
            readable_size = locate_by_offsets(&array, layout, row, key)
        if readable_size < 0:
            raise ValueError("its Arrow array has a string that is out of bounds")
        compute_hash(key, readable_size)
    return 0


cdef inline int64_t locate_by_offsets(
    const ArrowArray* array, StringLayout layout, int64_t row, StringKey* key
) noexcept:
    """Set `key.data` and `key.length`.

    Return the number of bytes readable at `key.data`, or -1 if it is out of bounds.
    """
    cdef const int32_t* offsets_32 = <int32_t*>array.buffers[1]
    cdef const int64_t* offsets_64 = <int64_t*>array.buffers[1]
    cdef int64_t start, stop, buffer_size, end_row = array.offset + array.length
    if layout == OFFSETS_32:
        start, stop = offsets_32[row], offsets_32[row + 1]
        buffer_size = offsets_32[end_row]
    else:
        start, stop = offsets_64[row], offsets_64[row + 1]
        buffer_size = offsets_64[end_row]
    if not 0 <= start <= stop <= buffer_size:
        return -1
    key.data, key.length = <char*>array.buffers[2] + start, stop - start
    return buffer_size - start


cdef inline int64_t locate_by_view(
    const ArrowArray* array, int64_t row, StringKey* key
) noexcept:
    """Like `locate_by_offsets`, for the VIEWS layout."""
    # A view is (length, inline bytes) or (length, prefix, data buffer index, offset).
    cdef const int32_t* view = <int32_t*>array.buffers[1] + 4 * row
    cdef const int64_t* data_sizes = <int64_t*>array.buffers[array.n_buffers - 1]
    cdef int64_t views_size = VIEW_SIZE * (array.offset + array.length)
    cdef int64_t length = view[0], inline_start = VIEW_SIZE * row + 4
    # Branchless selection, since mixed string lengths would cause mispredictions.
    cdef int64_t is_external = length > MAX_INLINE_LENGTH
    cdef int64_t buffer_index = 1 + is_external * (1 + <int64_t><uint32_t>view[2])
    cdef int64_t start = inline_start + is_external * (view[3] - inline_start)
    if buffer_index >= array.n_buffers - 1:
        return -1
    cdef int64_t readable_size = (
        data_sizes + (buffer_index - 2) if is_external else &views_size
    )[0] - start
    if (start | length | (readable_size - length)) < 0:
        return -1
    key.data, key.length = <char*>array.buffers[buffer_index] + start, length
    return readable_size


cdef inline void compute_hash(StringKey* key, int64_t readable_size) noexcept:
    """Set `key.prefix` and `key.hash`."""
    cdef char padded[PREFIX_SIZE]
    cdef const char* prefix = key.data
    cdef int64_t index, prefix_length = min(key.length, <int64_t>PREFIX_SIZE)
    cdef const uint8_t* masks = PREFIX_MASKS + PREFIX_SIZE - prefix_length
    cdef uint64_t word, hash = key.length
    if readable_size < PREFIX_SIZE:
        memset(padded, 0, PREFIX_SIZE)
        for index in range(prefix_length):
            padded[index] = prefix[index]
        prefix = padded
    for index in range(4):
        word = load_word(prefix + 8 * index) & load_word(masks + 8 * index)
        key.prefix[index] = word
        hash += mix_bits(word) * (2 * index + 1)
    for index in range(PREFIX_SIZE, key.length, 8):
        hash = mix_bits(hash) + load_word(key.data + min(index, key.length - 8))
    key.hash = mix_bits(hash)


cdef inline uint64_t load_word(const void* address) noexcept:
    cdef uint64_t word
    memcpy(&word, address, sizeof(word))
    return word


cdef inline uint64_t mix_bits(uint64_t word) noexcept:
    return (word ^ word >> 32) * 0x9e3779b97f4a7c15ULL


cdef inline bint are_keys_equal(const StringKey* left, const StringKey* right) noexcept:
    cdef uint64_t difference = left.length ^ right.length
    cdef int index
    for index in range(4):
        difference |= left.prefix[index] ^ right.prefix[index]
    return not difference and (
        left.length <= PREFIX_SIZE or not memcmp(left.data, right.data, left.length)
    )
