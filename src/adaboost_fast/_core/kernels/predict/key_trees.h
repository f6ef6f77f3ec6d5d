/* Evaluates trees of numeric splits on 32-bit keys. Compared with a tile of doubles, twice
 * the rows fit a vector and the L1 cache, and missing values need no test. */

typedef double KeyDoubleVector
    __attribute__((vector_size(8 * NARROW_WIDTH), aligned(8), may_alias));

enum { TOP_EXIT_COUNT = 1 << KEY_TOP_DEPTH, MAX_CACHED_DEPTH = 9 };

/* Signed, since x86 has no unsigned comparison of vectors. */
#define KEYS_AT(array, index) (*(NarrowIntegers *)((array) + (index)))

/* Returns whether a value is missing. */
static int write_keys(const Tile *tile, int64_t column_count, const KeyTile *out)
{
    const int64_t row_count = tile->row_count;
    NarrowIntegers any_missing = {0};
    for (int64_t column = 0; column < column_count; column++) {
        const double *values = tile->values + column * tile->stride;
        uint32_t *keys = out->keys + column * out->stride;
        for (int64_t row = 0; row < row_count; row += NARROW_WIDTH) { /* as make_key */
            const NarrowFloats floats =
                __builtin_convertvector(*(const KeyDoubleVector *)(values + row),
                                        NarrowFloats) +
                0.0f;
            const NarrowIntegers bits = (NarrowIntegers)floats,
                                 is_missing = (NarrowIntegers)(floats != floats);
            KEYS_AT(keys, row) = (bits ^ (bits >> 31 | INT32_MIN)) | is_missing;
            any_missing |= is_missing;
        }
    }
    int has_missing = 0;
    for (int lane = 0; lane < NARROW_WIDTH; lane++)
        has_missing |= any_missing[lane];
    if (!has_missing)
        return 0;
    for (int64_t column = 0; column < column_count; column++) {
        uint32_t *keys = out->keys + column * out->stride,
                 *copy = keys + column_count * out->stride;
        for (int64_t row = 0; row < row_count; row += NARROW_WIDTH)
            KEYS_AT(copy, row) =
                KEYS_AT(keys, row) ^ (NarrowIntegers)(KEYS_AT(keys, row) == -1);
    }
    return 1;
}

/* The splits of the first KEY_TOP_DEPTH levels, by node index. */
typedef struct {
    NarrowIntegers thresholds[TOP_EXIT_COUNT];
    const uint32_t *columns[TOP_EXIT_COUNT];
} TreeTop;

INLINE void load_tree_top(const KeyNode *tree, const uint32_t *keys, TreeTop *top)
{
#pragma GCC unroll 7
    for (int i = 1; i < TOP_EXIT_COUNT; i++) {
        top->thresholds[i] = ((NarrowIntegers){0} + (int32_t)tree[i].threshold) ^ INT32_MIN;
        top->columns[i] = keys + 2 * tree[i].key_offset;
    }
}

/* Returns the index, within its level, of the node below the top that each row reaches. */
INLINE NarrowIntegers find_top_exits(const TreeTop *top, int64_t row)
{
#define RIGHT_AT(i) \
    (NarrowIntegers)((KEYS_AT(top->columns[i], row) ^ INT32_MIN) > top->thresholds[i])
    const NarrowIntegers first = RIGHT_AT(1),
                         second = narrow_select(first, RIGHT_AT(3), RIGHT_AT(2)),
                         third = narrow_select(first,
                                               narrow_select(second, RIGHT_AT(7), RIGHT_AT(6)),
                                               narrow_select(second, RIGHT_AT(5), RIGHT_AT(4)));
#undef RIGHT_AT
    return -(4 * first + 2 * second + third);
}

#if NARROW_WIDTH == 8
/* For a tree that is all top. A payload is looked up in registers, as two 32-bit halves. */
INLINE void evaluate_shallow_tree(const TreeTop *top, const double *leaf_payloads,
                                  int64_t row_count, int accumulates, double *restrict payloads)
{
    const NarrowIntegers *halves = (const NarrowIntegers *)leaf_payloads;
    const __m256i lows = (__m256i)__builtin_shufflevector(halves[0], halves[1], 0, 2, 4, 6, 8,
                                                          10, 12, 14),
                  highs = (__m256i)__builtin_shufflevector(halves[0], halves[1], 1, 3, 5, 7, 9,
                                                           11, 13, 15);
    for (int64_t row = 0; row < row_count; row += NARROW_WIDTH) {
        /* Swapping the middle pairs makes the unpacked rows consecutive. */
        const __m256i exits = _mm256_permute4x64_epi64((__m256i)find_top_exits(top, row), 0xd8);
        const __m256i low = _mm256_permutevar8x32_epi32(lows, exits),
                      high = _mm256_permutevar8x32_epi32(highs, exits);
        __m256d first = (__m256d)_mm256_unpacklo_epi32(low, high),
                second = (__m256d)_mm256_unpackhi_epi32(low, high);
        if (accumulates) {
            first += _mm256_loadu_pd(payloads + row);
            second += _mm256_loadu_pd(payloads + row + 4);
        }
        _mm256_storeu_pd(payloads + row, first);
        _mm256_storeu_pd(payloads + row + 4, second);
    }
}
#endif

/* Returns the child in heap order. Compilers do not find x86's form, of two instructions. */
INLINE size_t select_heap_child(size_t node, const uint32_t *threshold, uint32_t key)
{
#ifdef __x86_64__
    __asm__("cmpl %2, %1; adc %0, %0" : "+r"(node) : "m"(*threshold), "r"(key) : "cc");
    return node;
#else
    return 2 * node + (*threshold < key);
#endif
}

/* Moves each row down from its item of `nodes`. LANES rows advance in turn, so that their
 * loads overlap. */
INLINE void descend_levels(int is_complete, int level_count, const KeyNode *tree,
                           const uint32_t *keys, int64_t row_count, uint32_t *nodes)
{
#define FOR_EACH_LANE _Pragma("GCC unroll 8") for (int lane = 0; lane < LANES; lane++)
    /* The empty asm statements hide equal addresses, which GCC would compute separately
     * instead of using x86's addressing modes. That takes twice the instructions. */
    const KeyNode *thresholds = tree, *lefts = tree;
    __asm__("" : "+r"(thresholds), "+r"(lefts));
    for (const uint32_t *end = keys + row_count; keys < end; keys += LANES, nodes += LANES) {
        size_t current[LANES];
        FOR_EACH_LANE current[lane] = nodes[lane];
        for (int level = level_count; level > 0; level--) {
            __asm__("" : "+r"(keys));
            FOR_EACH_LANE
            {
                const size_t node = current[lane];
                const uint32_t key = (keys + lane)[2 * (size_t)tree[node].key_offset];
                current[lane] =
                    is_complete ? select_heap_child(node, &thresholds[node].threshold, key)
                                : (size_t)lefts[node].left + (thresholds[node].threshold < key);
            }
        }
        FOR_EACH_LANE
        {
            __asm__("" : "+r"(current[lane]));
            nodes[lane] = current[lane];
        }
    }
#undef FOR_EACH_LANE
}

/* It is not inlined, since it needs every register. */
static __attribute__((noinline)) void descend_key_levels(int is_complete, int level_count,
                                                         const KeyNode *tree,
                                                         const uint32_t *keys,
                                                         int64_t row_count, uint32_t *nodes)
{
    if (is_complete)
        descend_levels(1, level_count, tree, keys, row_count, nodes);
    else
        descend_levels(0, level_count, tree, keys, row_count, nodes);
}

/* Writes, or if it `accumulates` adds, the payload of each row's leaf. */
static void evaluate_key_tree(const KeyTree *tree, const KeyTile *tile, int accumulates,
                              double *payloads)
{
    const int64_t row_count = tile->row_count;
    const KeyNode *const splits = tree->nodes[tile->has_missing_values];
    const double *const leaf_payloads = tree->payloads;
    TreeTop top;
    load_tree_top(splits, tile->keys, &top);
#if NARROW_WIDTH == 8
    if (tree->depth == KEY_TOP_DEPTH) {
        evaluate_shallow_tree(&top, leaf_payloads + TOP_EXIT_COUNT, row_count, accumulates,
                              payloads);
        return;
    }
#endif
    uint32_t nodes[MAX_KEY_ROW_COUNT];
    for (int64_t row = 0; row < row_count; row += NARROW_WIDTH)
        KEYS_AT(nodes, row) = find_top_exits(&top, row) + TOP_EXIT_COUNT;
    if (tree->complete_depth > KEY_TOP_DEPTH)
        descend_key_levels(1, tree->complete_depth - KEY_TOP_DEPTH, splits, tile->keys,
                           row_count, nodes);
    /* A deep tree misses the cache, and advancing all rows together overlaps more misses. */
    const int levels_per_pass =
        tree->depth > MAX_CACHED_DEPTH ? 1 : tree->depth - tree->complete_depth;
    for (int level = tree->complete_depth; level < tree->depth; level += levels_per_pass)
        descend_key_levels(0, levels_per_pass, splits, tile->keys, row_count, nodes);
    for (int64_t row = 0; row < row_count; row += VECTOR_WIDTH) {
#define PAYLOAD(unused, lane) leaf_payloads[nodes[row + lane]]
        Float64Vector results = {MAP_LANES(PAYLOAD, 0)};
        if (accumulates)
            results += VECTOR_AT(payloads, row);
        VECTOR_AT(payloads, row) = results;
    }
}
