/* Sorts a feature as integer keys: the value in the high half, and the row in the low. */

/* Writes a key for each value other than `default_value`; NaN keeps all. Returns the count. */
static int64_t pack_keys(const float *restrict values, const uint32_t *restrict rows,
                         int64_t count, float default_value, uint64_t *restrict keys)
{
    enum { BATCH_SIZE = 1024 };
    if (default_value != default_value) {
        for (int64_t i = 0; i < count; i++)
            keys[i] = make_sort_key(values[i], rows[i]);
        return count;
    }
    int64_t key_count = 0;
    uint8_t is_kept[BATCH_SIZE];
    uint32_t kept_indices[BATCH_SIZE + 16];
    for (; count > 0; count -= BATCH_SIZE, values += BATCH_SIZE, rows += BATCH_SIZE) {
        const int64_t size = count < BATCH_SIZE ? count : BATCH_SIZE;
        for (int64_t i = 0; i < size; i++)
            is_kept[i] = values[i] != default_value;
        const int64_t kept_count = list_matches(is_kept, 0, size, 1, kept_indices);
        for (int64_t i = 0; i < kept_count; i++)
            keys[key_count++] = make_sort_key(values[kept_indices[i]], rows[kept_indices[i]]);
    }
    return key_count;
}

/* Sorts `keys` by value into `out`, and overwrites `keys`. Returns 0 and does nothing where
 * NumPy's quicksort is faster: on few keys, and with AVX-512. */
static int sort_by_radix(uint64_t *keys, int64_t count, uint64_t *out)
{
    enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, PASS_COUNT = 3 };
#define DIGIT(key, pass) ((key) >> (32 + (pass) * DIGIT_BITS) & (DIGIT_COUNT - 1))
    if (VECTOR_WIDTH == 8 || count < DIGIT_COUNT / 2)
        return 0;
    uint32_t offsets[PASS_COUNT][DIGIT_COUNT] = {0}, totals[PASS_COUNT] = {0};
    for (int64_t i = 0; i < count; i++)
        for (int pass = 0; pass < PASS_COUNT; pass++)
            offsets[pass][DIGIT(keys[i], pass)]++;
    for (int digit = 0; digit < DIGIT_COUNT; digit++)
        for (int pass = 0; pass < PASS_COUNT; pass++) {
            const uint32_t offset = totals[pass];
            totals[pass] += offsets[pass][digit];
            offsets[pass][digit] = offset;
        }
#pragma GCC unroll 3
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        const uint64_t *restrict source = pass % 2 ? out : keys;
        uint64_t *restrict target = pass % 2 ? keys : out;
        int64_t i = 0;
        /* Stores whose addresses are known early do not delay the next loads. */
        for (; i + LANES <= count; i += LANES) {
            uint32_t indices[LANES];
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++)
                indices[lane] = offsets[pass][DIGIT(source[i + lane], pass)]++;
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++) {
                target[indices[lane]] = source[i + lane];
                __builtin_prefetch(target + indices[lane] + LANES, 1);
            }
        }
        for (; i < count; i++)
            target[offsets[pass][DIGIT(source[i], pass)]++] = source[i];
    }
#undef DIGIT
    return 1;
}

INLINE float get_key_value(uint64_t key)
{
    uint32_t bits = key >> 32;
    float value;
    bits ^= (uint32_t)((int32_t)~bits >> 31) | 0x80000000u;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Converts sorted keys, none of them NaN, to flagged entries. Returns the number of entries
 * with CAN_SPLIT_BEFORE, which includes the first. */
static int64_t unpack_keys(const uint64_t *restrict keys, int64_t count,
                           uint32_t *restrict entries)
{
    if (count == 0)
        return 0;
    uint32_t run_count = 1;
    entries[0] = (uint32_t)keys[0] | IS_NEW_VALUE | CAN_SPLIT_BEFORE;
    for (int64_t i = 1; i < count; i++) {
        const float previous = get_key_value(keys[i - 1]), value = get_key_value(keys[i]);
        const uint32_t can_split = can_split_between(previous, value);
        entries[i] = (uint32_t)keys[i] | (value > previous) * IS_NEW_VALUE |
                     can_split * CAN_SPLIT_BEFORE;
        run_count += can_split;
    }
    return run_count;
}
