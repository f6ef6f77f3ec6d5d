"""Appends each grown tree to the arrays of the fitted model."""
cimport cython
from libc.stdint cimport INT32_MAX, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from ..kernels._split cimport SQUARED_ERROR
from ..runtime._arena cimport raise_memory_error
from ..runtime._integers cimport divide_up

import numpy as np

from ..runtime._stored_node import NODE_DTYPE

# Above both limits, most class probabilities are 0, and they are stored sparsely.
cdef enum:
    MAX_DENSE_CLASS_COUNT = 4
    MAX_DENSE_DEPTH = 6

# Classes whose weights have at least this ratio are tied, and the first is predicted.
cdef double TIE_RATIO = 1 - 1e-13


@cython.final
cdef class TreeWriter:
    """`smoothing`, as a fraction of the root's weight, is added to each class's weight
    in a node. The targets in `source` are multiplied by `target_scale`."""

    def __cinit__(
        self, NodeArray source, CategorySetStore category_sets, int64_t max_leaf_count,
        int64_t max_depth, int64_t expected_tree_count, double smoothing,
        double target_scale,
    ):
        cdef Arena arena = Arena()
        self.source, self.category_sets, self.arena = source, category_sets, arena
        self.expected_tree_count = expected_tree_count
        self.smoothing, self.target_scale = smoothing, target_scale
        self.leaves = <StoredLeaf*>arena.allocate(max_leaf_count, sizeof(StoredLeaf))
        self.stack = <PendingNode*>arena.allocate(max_leaf_count, sizeof(PendingNode))
        self.probabilities = <double*>arena.allocate(source.value_count, sizeof(double))
        self.nodes, self.roots = DynamicArray(NODE_DTYPE), DynamicArray(np.int64)
        self.category_bitsets = DynamicArray(np.uint32)
        (<int64_t*>self.roots.append(1, expected_tree_count))[0] = 0
        if (
            source.value_count > MAX_DENSE_CLASS_COUNT and max_depth > MAX_DENSE_DEPTH
            and not smoothing
        ):
            self.values = DynamicArray(np.float64)
            self.value_classes = DynamicArray(np.uint16)
            self.value_starts = DynamicArray(np.int64)
            (<int64_t*>self.value_starts.append(1, 0))[0] = 0
        else:
            self.values = DynamicArray(np.float64, (source.value_count,))

    cdef int append_tree(self) except -1 nogil:
        """Append the nodes in preorder, as scikit-learn does, and list `leaves`."""
        cdef int64_t node_count = self.source.count, stack_size = 1, index = 0
        cdef double remaining_trees = self.expected_tree_count - self.roots.length
        cdef double remaining_nodes = node_count * remaining_trees
        cdef StoredNode* stored = <StoredNode*>self.nodes.append(
            node_count, remaining_trees
        )
        (<int64_t*>self.roots.append(1, remaining_trees))[0] = self.nodes.length
        self.previous_bitset_length, self.leaf_count = self.category_bitsets.length, 0
        self.values.reserve(node_count, remaining_trees)  # as `leaves` points into it
        cdef const TreeNode* node
        cdef PendingNode pending
        cdef LeafPrediction prediction

        self.stack[0] = PendingNode(0, -1)
        while stack_size:  # of right children
            stack_size -= 1
            pending = self.stack[stack_size]
            node = &self.source.nodes[pending.index]
            if pending.stored_parent >= 0:
                stored[pending.stored_parent].right = index
            while True:
                stored[index] = StoredNode(
                    -1, -1, -1, False, -1, node.sample_count, 0, 0, node.weight,
                    node.impurity * self.target_scale * self.target_scale, 0,
                )
                if self.value_starts is None:
                    self.append_dense_values(node, remaining_nodes, &prediction)
                else:
                    self.append_sparse_values(node, remaining_nodes, &prediction)
                index += 1
                if not node.left:
                    break
                stored[index - 1].left = index
                self.write_split(node, &stored[index - 1])
                self.stack[stack_size] = PendingNode(node.left + 1, index - 1)
                stack_size += 1
                node = &self.source.nodes[node.left]
            self.leaves[self.leaf_count] = StoredLeaf(node, prediction)
            self.leaf_count += 1
        return 0

    cdef void remove_last_tree(self) noexcept nogil:
        self.roots.length -= 1
        self.nodes.length = (<int64_t*>self.roots.data)[self.roots.length - 1]
        self.values.length = self.nodes.length
        self.category_bitsets.length = self.previous_bitset_length
        if self.value_starts is not None:
            self.value_starts.length = self.nodes.length + 1
            self.values.length = (<int64_t*>self.value_starts.data)[self.nodes.length]
            self.value_classes.length = self.values.length

    cdef int write_split(
        self, const TreeNode* node, StoredNode* stored
    ) except -1 nogil:
        cdef const TreeNode* children = &self.source.nodes[node.left]
        stored.feature = node.split.feature
        stored.missing_go_to_left = node.split.missing_go_to_left
        stored.impurity_decrease = max(0.0, (
            node.weight * node.impurity - children[0].weight * children[0].impurity
            - children[1].weight * children[1].impurity
        ))
        if node.split.category_set >= 0:
            stored.bitset_offset = self.category_bitsets.length
            return self.append_bitset(node.split.category_set)
        stored.threshold, stored.midpoint = node.split.threshold, node.split.midpoint
        return 0

    cdef int append_bitset(self, int32_t category_set) except -1 nogil:
        # Bin 0 is for missing values.
        cdef const uint8_t* goes_left = self.category_sets.directions[category_set] + 1
        cdef int64_t category, count = self.category_sets.sizes[category_set] - 1
        cdef int64_t word_count = divide_up(count, 32)
        if self.category_bitsets.length + word_count > INT32_MAX:
            return raise_memory_error(
                "The model's category bitsets would exceed 8 GiB."
            )
        cdef uint32_t* words = <uint32_t*>self.category_bitsets.append(word_count, 64)
        memset(words, 0, word_count * sizeof(uint32_t))
        for category in range(count):
            words[category // 32] |= <uint32_t>goes_left[category] << category % 32
        return 0

    cdef int append_dense_values(
        self, const TreeNode* node, double remaining_count, LeafPrediction* prediction
    ) except -1 nogil:
        """Append the mean target, or the probability of every class."""
        cdef double* values = <double*>self.values.append(1, remaining_count)
        prediction[0] = LeafPrediction(0, values)
        if self.source.criterion == SQUARED_ERROR:
            values[0] = self.source.get_values(node)[0] * self.target_scale
            return 0
        cdef const uint16_t* classes = self.source.get_classes(node)
        cdef int32_t index, class_count = self.source.value_count
        cdef double added_weight = self.smoothing * self.source.nodes[0].weight
        cdef double absent = added_weight / (node.weight + class_count * added_weight)
        cdef int32_t best = self.compute_probabilities(
            node, added_weight, self.probabilities
        )
        for index in range(class_count):
            values[index] = absent
        for index in range(node.class_count):
            values[classes[index]] = self.probabilities[index]
        # Smoothing can dominate a node of very low weight, and then all classes tie.
        if absent >= self.probabilities[best] * TIE_RATIO:
            values[0] = self.probabilities[best]
        else:
            prediction.predicted_class = classes[best]
        return 0

    cdef int append_sparse_values(
        self, const TreeNode* node, double remaining_count, LeafPrediction* prediction
    ) except -1 nogil:
        """Append the probabilities of the node's own classes, the predicted first."""
        cdef int32_t count = node.class_count
        cdef double* values = <double*>self.values.append(count, remaining_count)
        cdef uint16_t* classes = <uint16_t*>self.value_classes.append(
            count, remaining_count
        )
        cdef int32_t best = self.compute_probabilities(node, 0, values)
        memcpy(classes, self.source.get_classes(node), count * sizeof(uint16_t))
        classes[0], classes[best] = classes[best], classes[0]
        values[0], values[best] = values[best], values[0]
        prediction[0] = LeafPrediction(classes[0], NULL)
        (<int64_t*>self.value_starts.append(1, remaining_count))[0] = self.values.length
        return 0

    cdef int32_t compute_probabilities(
        self, const TreeNode* node, double added_weight, double* probabilities
    ) noexcept nogil:
        """Write the probability of each of the node's classes, and return the index of
        the first that ties for the maximum. That one is set to the maximum."""
        cdef const double* weights = self.source.get_values(node)
        cdef const uint16_t* classes = self.source.get_classes(node)
        cdef double total = node.weight + self.source.value_count * added_weight
        cdef double maximum = 0
        cdef int32_t index, best = 0
        for index in range(node.class_count):
            probabilities[index] = (
                weights[index] * self.source.class_scales[classes[index]] + added_weight
            ) / total
            maximum = max(maximum, probabilities[index])
        while probabilities[best] < maximum * TIE_RATIO:
            best += 1
        probabilities[best] = maximum
        return best
