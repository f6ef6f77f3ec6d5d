"""Derives the 32-bit form of a forest's trees, for batches of rows."""
from libc.math cimport INFINITY, nextafter
from libc.stdint cimport UINT16_MAX, UINT32_MAX

from ..kernels._predict cimport KEY_TOP_DEPTH, MAX_KEY_ROW_COUNT, KeyNode, make_key
from ..runtime._arena cimport Arena

cdef enum:
    KEYS_PER_LINE = 16
    MAX_NARROW_FEATURE_COUNT = 128  # with more, a KeyTile has half the rows
    # Deeper trees are unbalanced, and `evaluate_tree` can stop when the rows are done.
    MAX_KEY_TREE_DEPTH = 14
    MAX_COMPLETE_SPLIT_COUNT = 1024  # and at most four times the tree's own
    # In units of converting one column, which is about what keys save per level below
    # the second. A tree without a key form loses this much on the smaller tiles.
    OTHER_TREE_COST = 4


cdef int build_key_forest(Forest* forest) except -1:
    """Set `forest.keys`. Another Python thread may be predicting, so it is complete
    before it is assigned."""
    cdef Arena arena = <Arena>forest.arena
    cdef int64_t tree, saving = 0
    cdef int64_t column_count = forest.used_feature_count
    cdef int64_t max_row_count = MAX_KEY_ROW_COUNT
    if column_count > MAX_NARROW_FEATURE_COUNT:
        max_row_count //= 2
    # An odd number of cache lines avoids cache set conflicts between columns.
    cdef int64_t stride = max_row_count + KEYS_PER_LINE
    if not forest.tree_count or column_count * stride > UINT16_MAX:
        forest.keys.is_built = True
        return 0

    cdef KeyTree* trees = <KeyTree*>arena.allocate_zeroed(
        forest.tree_count, sizeof(KeyTree)
    )
    cdef int32_t depth
    for tree in range(forest.tree_count):
        depth = trees[tree].depth = compute_key_depth(
            forest.nodes + forest.roots[tree], 2 * forest.split_counts[tree] + 1
        )
        saving += depth - 2 if depth else -OTHER_TREE_COST
    if saving >= column_count:
        for tree in range(forest.tree_count):
            if trees[tree].depth:
                convert_tree(forest, tree, stride // 2, &trees[tree])
        forest.keys.trees, forest.keys.max_row_count = trees, max_row_count
        forest.keys.stride = stride
    forest.keys.is_built = True
    return 0


cdef int32_t compute_key_depth(const PredictorNode* tree, int64_t node_count) noexcept:
    """Return the tree's depth, or 0 if it has no key form."""
    cdef const PredictorNode* node
    cdef int64_t index, level_end = 1, next_level_end = 1
    cdef int32_t depth = 0
    for index in range(node_count):
        if index == level_end:  # the order is breadth-first
            depth, level_end = depth + 1, next_level_end
            if depth > MAX_KEY_TREE_DEPTH:  # which also keeps indices within 16 bits
                return 0
        node = &tree[index]
        if node.left != index:
            if node.is_categorical or not is_float32_boundary(node.threshold):
                return 0
            next_level_end = node.left + 2
    return depth


cdef int convert_tree(
    const Forest* forest, int64_t tree_index, int64_t column_size, KeyTree* tree
) except -1:
    """Complete `tree`, whose `depth` is set."""
    cdef Arena arena = <Arena>forest.arena
    cdef const PredictorNode* source = forest.nodes + forest.roots[tree_index]
    cdef int64_t split_count = forest.split_counts[tree_index]
    tree.depth, tree.complete_depth = max(tree.depth, KEY_TOP_DEPTH), KEY_TOP_DEPTH
    while tree.complete_depth < tree.depth and 1 << tree.complete_depth <= (
        min(2 * split_count, <int64_t>MAX_COMPLETE_SPLIT_COUNT // 2)
    ):
        tree.complete_depth += 1
    cdef int64_t first_linked = 1 << tree.complete_depth, count = 2 * first_linked
    cdef int64_t capacity = count
    if tree.depth > tree.complete_depth:
        capacity += 2 * split_count
    cdef KeyNode* nodes = <KeyNode*>arena.allocate(2 * capacity, sizeof(KeyNode))
    cdef KeyNode* missing_nodes = nodes + capacity
    cdef double* payloads = <double*>arena.allocate(capacity, sizeof(double))
    tree.nodes[0], tree.nodes[1], tree.payloads = nodes, missing_nodes, payloads

    # Until a node is converted, its `threshold` is its index in `source`.
    cdef const PredictorNode* node
    cdef int64_t left, source_index, index = 1
    cdef bint is_split
    nodes[1].threshold = 0
    while index < count:
        source_index = nodes[index].threshold
        node = &source[source_index]
        is_split = node.left != source_index
        left = 2 * index if index < first_linked else count if is_split else index
        count += 2 * (left == count)
        if left != index:
            nodes[left].threshold = node.left
            nodes[left + 1].threshold = node.left + is_split
        payloads[index] = node.threshold
        nodes[index] = missing_nodes[index] = KeyNode(UINT32_MAX, left, 0)
        if is_split:
            nodes[index] = missing_nodes[index] = KeyNode(
                make_key(<float>node.threshold), left, node.tile_column * column_size
            )
            if node.missing_go_to_left:
                missing_nodes[index].key_offset += (
                    forest.used_feature_count * column_size
                )
        index += 1
    return 0


cdef inline bint is_float32_boundary(double threshold) noexcept:
    """Whether casting both `threshold` and a value to float32 keeps their order."""
    return (
        threshold == INFINITY
        or <float>nextafter(threshold, INFINITY) > <float>threshold
    )
