from libc.stdint cimport int32_t, int64_t

from ..runtime._arena cimport Arena
from ..runtime._dynamic_array cimport DynamicArray
from ..runtime._stored_node cimport StoredNode
from ..samples._learner cimport LeafPrediction
from ..split._category_sets cimport CategorySetStore
from ._node_array cimport NodeArray, TreeNode


ctypedef struct StoredLeaf:
    const TreeNode* node
    LeafPrediction prediction

ctypedef struct PendingNode:
    int32_t index  # in the NodeArray
    int32_t stored_parent  # -1 for the root


cdef class TreeWriter:
    cdef readonly DynamicArray nodes, values, category_bitsets, roots
    cdef readonly DynamicArray value_starts, value_classes  # None if `values` is dense
    cdef StoredLeaf* leaves  # of the last tree, from left to right
    cdef int64_t leaf_count

    cdef NodeArray source
    cdef CategorySetStore category_sets
    cdef int64_t expected_tree_count, previous_bitset_length
    cdef double smoothing, target_scale
    cdef double* probabilities
    cdef PendingNode* stack
    cdef Arena arena

    cdef int append_tree(self) except -1 nogil
    cdef void remove_last_tree(self) noexcept nogil
    cdef int write_split(self, const TreeNode* node, StoredNode* stored) except -1 nogil
    cdef int append_bitset(self, int32_t category_set) except -1 nogil
    cdef int append_dense_values(
        self, const TreeNode* node, double remaining_count, LeafPrediction* prediction
    ) except -1 nogil
    cdef int append_sparse_values(
        self, const TreeNode* node, double remaining_count, LeafPrediction* prediction
    ) except -1 nogil
    cdef int32_t compute_probabilities(
        self, const TreeNode* node, double added_weight, double* probabilities
    ) noexcept nogil
