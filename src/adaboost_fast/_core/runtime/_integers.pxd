from libc.stdint cimport int64_t, uint64_t


cdef inline int64_t divide_up(int64_t count, int64_t unit) noexcept nogil:
    return (count + unit - 1) // unit


cdef inline int64_t round_up(int64_t count, int64_t unit) noexcept nogil:
    return divide_up(count, unit) * unit


cdef inline uint64_t hash_seed(uint64_t seed, uint64_t stream) noexcept nogil:
    """Return random bits that depend only on the arguments (SplitMix64's mixer)."""
    cdef uint64_t bits = seed + (stream + 1) * 0x9e3779b97f4a7c15ULL
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL
    return bits ^ bits >> 31


cdef inline int64_t get_part_start(
    int64_t count, int64_t part_count, int64_t part
) noexcept nogil:
    """Return the first of `count` items in one of `part_count` nearly equal parts."""
    return part * count // part_count
