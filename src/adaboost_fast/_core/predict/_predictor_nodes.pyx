"""Converts stored trees to the records that the prediction kernels read."""
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from ..kernels._predict cimport MergedStump, PredictorNode
from ..runtime._arena cimport Arena
from ..runtime._stored_node cimport StoredNode

import numpy as np

cnp.import_array()

cdef MergedStump example

MERGED_STUMP_DTYPE = np.dtype([
    (name, np.int32 if isinstance(value, int) else np.float64)
    for name, value in (<dict>example).items()
])
assert MERGED_STUMP_DTYPE.itemsize == sizeof(MergedStump)


def build_predictor_nodes(stored_nodes, tree_starts, leaf_payloads, category_counts):
    """Return the bytes of a PredictorNode per stored node, and the used features. A
    feature's tile column is its index among those; the leaves' column follows them."""
    cdef Arena arena = Arena()
    cdef const StoredNode* stored = <StoredNode*>arena.retain_array(stored_nodes, None)
    cdef const int64_t* roots = <int64_t*>arena.retain_array(tree_starts, np.int64)
    cdef const double* payloads = <double*>arena.retain_array(leaf_payloads, np.float64)
    cdef const int32_t* counts = <int32_t*>arena.retain_array(category_counts, np.int32)
    cdef int32_t* queue = <int32_t*>arena.allocate(
        np.diff(tree_starts).max(), sizeof(int32_t)
    )
    cdef int64_t tree, index, root, tree_count = len(tree_starts) - 1

    columns = np.zeros(len(category_counts), np.int32)
    cdef int32_t* tile_columns = <int32_t*>cnp.PyArray_DATA(columns)
    for index in range(roots[tree_count]):
        if stored[index].feature >= 0:
            tile_columns[stored[index].feature] = True
    features = np.flatnonzero(columns)
    columns[features] = np.arange(len(features))

    result = np.zeros(len(stored_nodes) * sizeof(PredictorNode), np.uint8)
    cdef int64_t leaf_column = len(features)
    cdef int32_t queue_length
    cdef const StoredNode* source
    cdef PredictorNode* node
    for tree in range(tree_count):
        root, queue[0], queue_length = roots[tree], 0, 1
        for index in range(roots[tree + 1] - root):
            source = &stored[root + queue[index]]
            node = <PredictorNode*>cnp.PyArray_DATA(result) + root + index
            if source.feature < 0:
                node.threshold = payloads[root + queue[index]]
                node.tile_column, node.left = leaf_column, index
                continue
            node.tile_column, node.left = tile_columns[source.feature], queue_length
            node.missing_go_to_left = source.missing_go_to_left
            node.is_categorical = counts[source.feature] > 0
            if node.is_categorical:
                node.category_count = counts[source.feature]
                node.bitset_offset = source.bitset_offset
            else:
                node.threshold = source.threshold
            node.has_internal_child = (
                stored[root + source.left].feature >= 0
                or stored[root + source.right].feature >= 0
            )
            queue[queue_length], queue[queue_length + 1] = source.left, source.right
            queue_length += 2
    return result, features
