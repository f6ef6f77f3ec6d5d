/* Evaluates stumps and trees on a tile of rows. */

INLINE Mask goes_right(Float64Vector values, double threshold, int missing_go_to_left)
{
    const Float64Vector limit = broadcast(threshold);
    return missing_go_to_left ? vector_greater(values, limit)
                              : (Mask)~vector_less_equal(values, limit);
}

INLINE void add_stumps_to_rows(int vector_count, const MergedStump *stumps, int64_t count,
                               const Tile *tile, int64_t row, double *raw)
{
    Float64Vector totals[8];
    for (int v = 0; v < vector_count; v++)
        totals[v] = VECTOR_AT(raw, row + v * VECTOR_WIDTH);
    for (const MergedStump *stump = stumps; stump < stumps + count; stump++) {
        const double *values = tile->values + stump->tile_column * tile->stride + row;
        for (int v = 0; v < vector_count; v++) {
            const Mask right = goes_right(VECTOR_AT(values, v * VECTOR_WIDTH), stump->threshold,
                                          stump->missing_go_to_left);
            totals[v] = add_masked(right, totals[v], broadcast(stump->increment));
        }
    }
    for (int v = 0; v < vector_count; v++)
        VECTOR_AT(raw, row + v * VECTOR_WIDTH) = totals[v];
}

/* Adds merged stumps to one output. */
static void add_stumps(const MergedStump *stumps, int64_t count, const Tile *tile, double *raw)
{
    int64_t row = 0;
    for (; row + 8 * VECTOR_WIDTH <= tile->row_count; row += 8 * VECTOR_WIDTH)
        add_stumps_to_rows(8, stumps, count, tile, row, raw);
    for (; row < tile->row_count; row += LANES)
        add_stumps_to_rows(LANES / VECTOR_WIDTH, stumps, count, tile, row, raw);
}

/* In each lane, whether any of the low 52 bits is set. SSE2 cannot compare such integers. */
INLINE Mask has_any_bit(UInt64Vector bits)
{
    return vector_greater((Float64Vector)(bits | (UInt64Vector)broadcast(1)), broadcast(1));
}

/* `set_descriptors` has each lane's bitset_offset and category_count, as a PredictorNode
 * does. Missing and unknown categories follow `missing_goes_right`. With `is_single_word`,
 * all lanes have the same bitset, of one word. */
INLINE Mask category_goes_right(Float64Vector values, UInt64Vector set_descriptors,
                                const uint32_t *bitsets, int is_single_word,
                                Mask missing_goes_right)
{
    const Float64Vector max_category =
        (Float64Vector)(set_descriptors >> 32 | (UInt64Vector)broadcast(0x1p52)) - (0x1p52 + 1);
    const Mask is_known =
        vector_less_equal(ZERO, values) & vector_less_equal(values, max_category);
    const UInt64Vector categories =
        (UInt64Vector)(vector_select(is_known, values, ZERO) + 0x1p52) & UINT32_MAX;
    const UInt64Vector word_indices = (set_descriptors & UINT32_MAX) + (categories >> 5);
    UInt64Vector words = (UInt64Vector){0} + bitsets[(uint32_t)set_descriptors[0]];
#define WORD(unused, lane) bitsets[word_indices[lane]]
    if (!is_single_word)
        words = (UInt64Vector){MAP_LANES(WORD, 0)};
    return (is_known & has_any_bit(~words >> (categories & 31) & 1)) |
           (~is_known & missing_goes_right);
}

INLINE Mask split_goes_right(const PredictorNode *split, Float64Vector values,
                             const uint32_t *bitsets)
{
    if (!split->is_categorical)
        return goes_right(values, split->threshold, split->missing_go_to_left);
    const UInt64Vector set_descriptors =
        (UInt64Vector){0} + ((uint64_t)split->category_count << 32 | split->bitset_offset);
    return category_goes_right(values, set_descriptors, bitsets, split->category_count <= 32,
                               mask_from_bits(split->missing_go_to_left ? 0 : -1));
}

INLINE int is_leaf(const PredictorNode *tree, uint32_t node) { return tree[node].left == node; }

/* Evaluates the first `top_split_count` splits, children first: each selects between its
 * children's results. The results are payloads for a whole tree, and otherwise the nodes to
 * continue from. left / 2 numbers the splits, and so their columns of `scratch`. */
INLINE void select_results(const PredictorNode *tree, uint32_t top_split_count,
                           int is_whole_tree, const uint32_t *bitsets, const Tile *tile,
                           double *scratch, double *results)
{
#define IN_TOP(node) (!is_leaf(tree, node) && tree[node].left / 2 < top_split_count)
#define RESULT(node)                                 \
    (is_whole_tree ? broadcast(tree[node].threshold) \
                   : (Float64Vector)((UInt64Vector){0} + (node)))
    const int64_t row_count = tile->row_count, stride = tile->stride;
    for (int32_t index = 2 * top_split_count; index >= 0; index--) {
        if (!IN_TOP(index))
            continue;
        const PredictorNode split = tree[index];
        const double *values = tile->values + split.tile_column * stride;
        const int is_left_in_top = IN_TOP(split.left), is_right_in_top = IN_TOP(split.left + 1);
        const double *left_results = scratch + tree[split.left].left / 2 * stride;
        const double *right_results = scratch + tree[split.left + 1].left / 2 * stride;
        const Float64Vector left = RESULT(split.left), right = RESULT(split.left + 1);
        double *out = index ? scratch + split.left / 2 * stride : results;
#define SELECT(is_right)                                                                 \
    for (int64_t row = 0; row < row_count; row += VECTOR_WIDTH)                          \
    VECTOR_AT(out, row) =                                                                \
        vector_select(is_right, is_right_in_top ? VECTOR_AT(right_results, row) : right, \
                      is_left_in_top ? VECTOR_AT(left_results, row) : left)
        if (split.is_categorical)
            SELECT(split_goes_right(&split, VECTOR_AT(values, row), bitsets));
        else if (split.missing_go_to_left)
            SELECT(goes_right(VECTOR_AT(values, row), split.threshold, 1));
        else
            SELECT(goes_right(VECTOR_AT(values, row), split.threshold, 0));
    }
}

/* In each lane, whether `links`, the second half of a node, has the bit set in `flag`. */
INLINE Mask has_flag(UInt64Vector links, PredictorNode flag)
{
    uint64_t halves[2];
    memcpy(halves, &flag, sizeof halves);
    return has_any_bit(links & halves[1]);
}

/* Moves VECTOR_WIDTH rows from `nodes` to a child, and returns the links of those nodes. */
INLINE UInt64Vector descend_one_level(int has_categories, const PredictorNode *tree,
                                      const uint32_t *bitsets, const double *rows,
                                      int64_t stride, AliasingIndex *nodes)
{
#define VALUE(unused, lane) rows[tree[nodes[lane]].tile_column * stride + lane]
    const Float64Vector values = {MAP_LANES(VALUE, 0)};
    Float64Vector thresholds, second_halves;
    gather_pairs(tree, nodes, &thresholds, &second_halves);
    const UInt64Vector links = (UInt64Vector)second_halves, left_children = links >> 32;
    const Mask missing_goes_right = ~has_flag(links, (PredictorNode){.missing_go_to_left = 1});
    Mask right = vector_greater(values, thresholds) |
                 (missing_goes_right & ~vector_equal(values, values));
    if (has_categories) {
        const Mask has_bitset = has_flag(links, (PredictorNode){.is_categorical = 1});
        right = category_goes_right(
            values, (UInt64Vector)vector_select(has_bitset, thresholds, ZERO), bitsets, 0,
            (has_bitset & missing_goes_right) | (~has_bitset & right));
    }
    VECTOR_AT(nodes, 0) =
        vector_select(right, (Float64Vector)(left_children + 1), (Float64Vector)left_children);
    return links;
}

/* Advances each group of LANES rows by one level in turn, so that their loads overlap, until
 * all rows are in leaves. */
INLINE void descend_to_leaves(int has_categories, int use_prefetch, const PredictorNode *tree,
                              const uint32_t *bitsets, const Tile *tile, AliasingIndex *groups,
                              AliasingIndex *nodes)
{
    const double *const values = tile->values;
    const int64_t stride = tile->stride;
    int64_t group_count = tile->row_count / LANES;
    for (int64_t group = 0; group < group_count; group++)
        groups[group] = group * LANES;
    for (int64_t remaining_count; group_count; group_count = remaining_count) {
        remaining_count = 0;
        for (int64_t group = 0; group < group_count; group++) {
            const int64_t first = groups[remaining_count] = groups[group];
            UInt64Vector links = {0};
            for (int row = 0; row < LANES; row += VECTOR_WIDTH)
                links |= descend_one_level(has_categories, tree, bitsets, values + first + row,
                                           stride, nodes + first + row);
            remaining_count +=
                mask_to_bits(has_flag(links, (PredictorNode){.has_internal_child = 1})) != 0;
            if (use_prefetch) /* the previous tile has evicted the tree */
                for (int row = 0; row < LANES; row++)
                    __builtin_prefetch(tree + nodes[first + row]);
        }
    }
}

/* A single row has no loads to overlap, and scalar code has the lower latency. */
INLINE double traverse_single_row(const PredictorNode *tree, const uint32_t *bitsets,
                                  const Tile *tile)
{
    uint32_t node = 0;
    while (!is_leaf(tree, node)) {
        const PredictorNode *split = tree + node;
        const double value = tile->values[split->tile_column * tile->stride];
        int right = value > split->threshold;
        if (split->is_categorical || value != value)
            right = mask_to_bits(split_goes_right(split, broadcast(value), bitsets)) & 1;
        node = split->left + right;
    }
    return tree[node].threshold;
}

/* Writes the payload of each row's leaf. `bitsets` is NULL if no split is categorical.
 * `scratch` has MAX_SMALL_TREE_SPLITS tile columns. */
static void evaluate_tree(const PredictorNode *tree, int32_t split_count,
                          const uint32_t *bitsets, const Tile *tile, double *scratch,
                          double *payloads)
{
    if (tile->is_single_row || split_count == 0) {
        const Float64Vector payload = broadcast(traverse_single_row(tree, bitsets, tile));
        for (int64_t row = 0; row < tile->row_count; row += VECTOR_WIDTH)
            VECTOR_AT(payloads, row) = payload;
        return;
    }
    if (split_count <=
        (VECTOR_WIDTH == 2 ? MAX_SMALL_TREE_SPLITS / 2 : MAX_SMALL_TREE_SPLITS)) {
        select_results(tree, split_count, 1, bitsets, tile, scratch, payloads);
        return;
    }
    /* Near the root, evaluating every split on vectors is faster than traversing row by row. */
    AliasingIndex *const nodes = (AliasingIndex *)payloads;
    select_results(tree, 2 * VECTOR_WIDTH - 1, 0, bitsets, tile, scratch, payloads);
    if (bitsets)
        descend_to_leaves(1, split_count > MIN_PREFETCH_SPLITS, tree, bitsets, tile,
                          (AliasingIndex *)scratch, nodes);
    else
        descend_to_leaves(0, split_count > MIN_PREFETCH_SPLITS, tree, bitsets, tile,
                          (AliasingIndex *)scratch, nodes);
    for (int64_t row = 0; row < tile->row_count; row++)
        payloads[row] = tree[nodes[row]].threshold;
}

/* For each row, bisects for the lowest rank with half of the estimator weight at or below it.
 * `ranks` is [tree][row]. Sums of `estimator_weights` are exact in any order. */
static void find_median_ranks(const double *ranks, const double *estimator_weights,
                              int64_t tree_count, double rank_count, const Tile *tile,
                              double *medians)
{
    double total = 0, first_step = 1;
    for (int64_t tree = 0; tree < tree_count; tree++)
        total += estimator_weights[tree];
    while (2 * first_step < rank_count)
        first_step *= 2;
    for (int64_t row = 0; row < tile->row_count; row += VECTOR_WIDTH) {
        Float64Vector median = ZERO;
        for (double step = first_step; step >= 1; step /= 2) {
            const Float64Vector trial = median + step;
            Float64Vector weights_below[4] = {ZERO, ZERO, ZERO, ZERO};
            int64_t tree = 0;
#define ADD_WEIGHT_BELOW(offset)                                                       \
    weights_below[offset] = add_masked(                                                \
        vector_greater(trial, VECTOR_AT(ranks, (tree + offset) * tile->stride + row)), \
        weights_below[offset], broadcast(estimator_weights[tree + offset]))
            for (; tree + 4 <= tree_count; tree += 4)
                for (int offset = 0; offset < 4; offset++)
                    ADD_WEIGHT_BELOW(offset);
            for (; tree < tree_count; tree++)
                ADD_WEIGHT_BELOW(0);
            const Float64Vector weight_below =
                weights_below[0] + weights_below[1] + weights_below[2] + weights_below[3];
            median = vector_select(vector_greater(broadcast(total / 2), weight_below), trial,
                                   median);
        }
        VECTOR_AT(medians, row) = median;
    }
}
