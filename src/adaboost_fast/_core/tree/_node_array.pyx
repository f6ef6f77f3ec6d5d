"""The nodes of the tree being grown, with their weights and impurities."""
cimport cython
from libc.math cimport fabs, log2, sqrt
from libc.stdint cimport INT64_MAX
from libc.string cimport memset

from ..kernels._common cimport fetch_add_int64, fetch_add_relaxed
from ..kernels._samples cimport Moments, count_rows_below
from ..kernels._split cimport CLASSIFICATION_ERROR, ENTROPY, SQUARED_ERROR
from ..runtime._integers cimport hash_seed
from ..split._split_record cimport make_empty_record
from ._row_sums cimport sum_rows

cdef double QUANTIZED_TOTAL = 2.0 ** 60  # of a node, right after its step is computed
cdef double MAX_RELATIVE_STEP = 2.0 ** -44


@cython.final
cdef class NodeArray:
    def __cinit__(self, Criterion criterion, int32_t value_count, int64_t capacity):
        cdef Arena arena = Arena()
        self.criterion, self.value_count, self.arena = criterion, value_count, arena
        self.nodes = <TreeNode*>arena.allocate(capacity, sizeof(TreeNode))
        self.values = <double*>arena.allocate(capacity * value_count, sizeof(double))
        self.classes = <uint16_t*>arena.allocate(
            capacity * value_count, sizeof(uint16_t)
        )
        self.class_scales = <double*>arena.allocate(value_count, sizeof(double))

    cdef TreeNode* initialize_root(self) noexcept nogil:
        """Start a new tree, and return its root."""
        cdef TreeNode* root = <TreeNode*>memset(self.nodes, 0, sizeof(TreeNode))
        root.split, root.parent_row_count = make_empty_record(), INT64_MAX
        self.remove_children()
        return root

    cdef void remove_children(self) noexcept nogil:
        """Leave only the root."""
        self.count, self.used_value_count = 1, self.value_count

    cdef double* get_values(self, const TreeNode* node) noexcept nogil:
        return self.values + node.value_offset

    cdef uint16_t* get_classes(self, const TreeNode* node) noexcept nogil:
        return self.classes + node.value_offset

    cdef TreeNode* add_children(
        self, TreeNode* parent, int64_t left_count
    ) noexcept nogil:
        """Return the left child. Threads may call this concurrently."""
        parent.left = fetch_add_relaxed(&self.count, 2)
        cdef TreeNode* children = &self.nodes[parent.left]
        cdef TreeNode* child
        for child in children[:2]:
            child[0] = parent[0]
            child.left, child.histogram, child.split = 0, NULL, make_empty_record()
            child.depth = parent.depth + 1
            child.parent_row_count = get_row_count(parent)
            # A seed depends only on the path, and not on the order of growth.
            child.seed = hash_seed(parent.seed, child - children)
        # A child has no more classes than its parent, and deep nodes have few.
        cdef int64_t size = max(1, parent.class_count)
        children[0].value_offset = fetch_add_int64(&self.used_value_count, 2 * size)
        children[1].value_offset = children[0].value_offset + size
        children[0].end = children[1].start = parent.start + left_count
        return children

    cdef void set_class_totals(
        self, TreeNode* node, const int64_t* totals
    ) noexcept nogil:
        """Compute a node's statistics from the quantized weight of every class."""
        cdef int32_t label
        node.class_count = 0
        for label in range(self.value_count):
            self.get_values(node)[node.class_count] = totals[label]
            self.get_classes(node)[node.class_count] = label
            node.class_count += totals[label] > 0
        self.compute_impurity(node)

    cdef void compute_statistics(
        self, TreeNode* node, const SampleArrays* samples, const uint32_t* rows,
        ParallelExecutor executor,
    ) noexcept nogil:
        """Compute a node's sample count, values, weight and impurity from `rows`."""
        cdef int64_t row_count = get_row_count(node)
        cdef double* values = self.get_values(node)
        cdef Moments moments
        if self.criterion == SQUARED_ERROR:
            moments = sum_rows(samples, rows, row_count, executor)
            node.weight = node.sample_count = moments.sample_count
            values[0] = samples.targets[rows[0]] + moments.sum / node.weight
            moments.sum_of_squares -= moments.sum * moments.sum / node.weight
            node.impurity = max(0.0, moments.sum_of_squares / node.weight)
            return

        cdef int64_t count
        cdef int32_t label
        node.sample_count = node.class_count = 0
        while row_count:
            label = samples.labels[rows[0]]
            count = count_rows_below(rows, row_count, samples.class_starts[label + 1])
            moments = sum_rows(samples, rows, count, executor)
            node.sample_count += moments.sample_count
            values[node.class_count] = moments.sum
            self.get_classes(node)[node.class_count] = label
            node.class_count += 1
            rows += count
            row_count -= count
        self.compute_impurity(node)

    cdef void compute_impurity(self, TreeNode* node) noexcept nogil:
        """Compute a classification node's weight and impurity from its values."""
        cdef const double* values = self.get_values(node)
        cdef const uint16_t* classes = self.get_classes(node)
        cdef double weight, fraction, total = 0, pair_sum = 0, max_weight = 0
        cdef int32_t index
        for index in range(node.class_count):
            weight = values[index] * self.class_scales[classes[index]]
            pair_sum += weight * total
            total += weight
            max_weight = max(max_weight, weight)
        node.weight, node.impurity = total, 2 * pair_sum / (total * total)
        if self.criterion == CLASSIFICATION_ERROR:
            node.impurity = 1 - max_weight / total
        elif self.criterion == ENTROPY:
            node.impurity = 0
            for index in range(node.class_count):
                fraction = values[index] * self.class_scales[classes[index]] / total
                node.impurity -= fraction * log2(fraction)

    cdef bint update_quantization(self, TreeNode* node) noexcept nogil:
        """Recompute `node.quantization` if the inherited step is too large. Return
        whether it changed; the parent's histogram then cannot be used for this node."""
        cdef Quantization* quantization = &node.quantization
        cdef double mean, target_std, step = quantization.step
        cdef uint16_t label
        if self.criterion == SQUARED_ERROR:
            mean, target_std = self.get_values(node)[0], sqrt(node.impurity)
            if node.depth and 64 * target_std > quantization.target_std:
                if fabs(mean - quantization.center) < 4 * target_std:
                    return False
            step = target_std * node.weight / QUANTIZED_TOTAL
            node.quantization = Quantization(step, mean, target_std)
            return True
        if not step:
            for label in self.get_classes(node)[:node.class_count]:
                step = max(step, self.class_scales[label])
        if not node.depth or step <= MAX_RELATIVE_STEP * node.weight:
            return False
        quantization.step = node.weight / QUANTIZED_TOTAL
        return True

    cdef void configure_quantizer(
        self, const TreeNode* node, Quantizer* quantizer
    ) noexcept nogil:
        cdef double step = node.quantization.step
        cdef int32_t label
        quantizer.center = node.quantization.center
        for label in range(self.value_count):
            quantizer.multipliers[label] = (
                self.class_scales[label] / step if step else 1
            )
