"""A counting sort, through a hash table, for features of few distinct values."""
from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memset

from ..kernels._common cimport prefetch_for_write
from ..runtime._sort cimport sort_keys

ctypedef struct ValueCount:
    uint32_t value, count

ctypedef struct CountingWorkspace:
    ValueCount* table
    uint64_t* distinct_values  # each with its table slot in the low half
    uint16_t* key_slots

cdef enum:
    MIN_KEY_COUNT = 512
    MAX_TABLE_BITS = 13
    BATCH_SIZE = 256


cdef bint sort_by_counting(
    const uint64_t* keys, int64_t count, uint64_t* out
) noexcept nogil:
    """Sort `keys` by their high half into `out`, which has a capacity of 2 * `count`.
    Return False early if there are many distinct values."""
    if count < MIN_KEY_COUNT:
        return False
    cdef int bits = MAX_TABLE_BITS
    while 2 << bits > count:
        bits -= 1
    cdef int64_t index, distinct_count = 0, table_size = 1 << bits
    cdef int64_t max_distinct_count = table_size // 4
    cdef CountingWorkspace workspace
    workspace.table = <ValueCount*>(out + count)
    workspace.distinct_values = <uint64_t*>(workspace.table + table_size)
    workspace.key_slots = <uint16_t*>(workspace.distinct_values + max_distinct_count)

    cdef ValueCount* table = workspace.table
    cdef uint32_t value, slot, offset = 0
    memset(table, 0, table_size * sizeof(ValueCount))
    for index in range(count):
        value = keys[index] >> 32
        slot = value * 0x9e3779b97f4a7c15ULL >> (64 - bits)
        while table[slot].value != value and table[slot].count:
            slot = (slot + 1) & (table_size - 1)
        if not table[slot].count:
            if distinct_count >= min(max_distinct_count, 64 + index * 3 // 4):
                return False
            table[slot].value = value
            workspace.distinct_values[distinct_count] = <uint64_t>value << 32 | slot
            distinct_count += 1
        table[slot].count += 1
        workspace.key_slots[index] = slot

    sort_keys(workspace.distinct_values, distinct_count)
    for index in range(distinct_count):  # the counts become offsets in `out`
        slot = <uint32_t>workspace.distinct_values[index]
        table[slot].count, offset = offset, offset + table[slot].count
    # Stores whose addresses are known early do not delay the next loads.
    cdef uint32_t offsets[BATCH_SIZE]
    cdef int64_t size, start = 0
    while start < count:
        size = min(count - start, BATCH_SIZE)
        for index in range(size):
            slot = workspace.key_slots[start + index]
            offsets[index] = table[slot].count
            table[slot].count = offsets[index] + 1
        for index in range(size):
            out[offsets[index]] = keys[start + index]
            prefetch_for_write(out + offsets[index] + 16)
        start += size
    return True
