"""Grows a tree by calling the splitter at each node. A stump is the one-split case.

Only the smaller child's histogram is built from rows; the larger child's is the
parent's minus that. Threads share the search of each large node, and then take whole
subtrees.
"""
cimport cython
from libc.math cimport M_LN2, sqrt
from libc.stdint cimport uint32_t

from ..histogram._build_plan cimport (
    plan_from_deltas, plan_from_rows, plan_row_subtraction, plan_sibling_subtraction,
)
from ..histogram._histogram_pool cimport allocate_histogram_buffer
from ..histogram._node_histogram cimport NodeHistogram
from ..kernels._histogram cimport MAX_COMPACT_ROW_COUNT
from ..kernels._samples cimport UPDATE_PADDING
from ..kernels._split cimport ENTROPY, SQUARED_ERROR
from ..runtime._arena cimport raise_memory_error
from ..runtime._executor cimport DYNAMIC
from ..runtime._heap cimport HeapItem, pop_heap, push_heap
from ..runtime._sort cimport sort_keys
from ..split._node_context cimport (
    allocate_node_context, initialize_classification_criterion,
    initialize_regression_criterion,
)
from ..split._split_record cimport make_empty_record, set_default_direction
from ._node_array cimport get_row_count, has_split

cdef double MIN_POOL_BYTES = 32 << 20
# Splitting the smallest node first, each pending node has more rows than all later
# ones together, so their number is logarithmic.
cdef int64_t MAX_PENDING_NODE_COUNT = 128

ctypedef struct ChildStatisticsJob:
    void* grower
    TreeNode* children


@cython.final
cdef class TreeGrower:
    """Create it with `create_grower`."""

    cdef int search_root(
        self, uint64_t seed, const int64_t* class_totals, const WeightDeltas* deltas
    ) except -1 nogil:
        """Start a tree, and find its root's split. Without a bootstrap, pass the
        quantized `class_totals` and the `deltas` since the previous tree, whose root
        histogram is then updated in place. With one, pass NULL for both."""
        cdef GrowerWorkspace* workspace = self.workspaces[0]
        cdef NodeHistogram* histogram = &workspace.context.histogram
        cdef TreeNode* root = self.nodes.initialize_root()
        self.pool.release_all()
        self.splitter.category_sets.clear()
        root.seed, root.sample_count = seed, self.builder.dataset.training.row_count
        root.end = self.partitioner.reset(self.samples.sample_counts)
        root.out_of_bag_start, root.out_of_bag_end = root.end, root.sample_count
        workspace.updates = self.updates
        if class_totals:
            self.nodes.set_class_totals(root, class_totals)
        else:
            self.nodes.compute_statistics(
                root, &self.samples, self.partitioner.rows, self.executor
            )
        self.min_weight_leaf = (
            self.constraints.min_weight_fraction_leaf * root.weight * (1 - 1e-12)
        )
        if not self.can_split(root):
            self.is_root_histogram_valid = False  # it misses these deltas
            return 0

        cdef HistogramBuildPlan plan
        self.nodes.update_quantization(root)
        if deltas and deltas.is_complete and self.is_root_histogram_valid:
            self.nodes.configure_quantizer(root, &histogram.quantizer)
            plan = plan_from_deltas(
                histogram, &self.root_histogram, deltas.updates, deltas.count,
                class_totals,
            )
            self.find_split(root, &plan, workspace)
        else:
            self.search_from_rows(root, &self.root_histogram, workspace)
        self.is_root_histogram_valid = self.builder.supports_subtraction
        if self.is_root_histogram_valid:
            root.histogram = &self.root_histogram
        return 0

    cdef const NodeContext* get_root_context(self) noexcept nogil:
        """Valid between `search_root` and `grow_tree`."""
        return &self.workspaces[0].context

    cdef int grow_tree(self) except -1 nogil:
        """Grow the rest of the tree, after `search_root`."""
        cdef int64_t index, row_count = 0
        self.subtree_count = 0
        self.grow_subtree(0, self.workspace_count > 1, self.workspaces[0])
        sort_keys(self.subtrees, self.subtree_count)
        for index in range(self.subtree_count):
            row_count += self.subtrees[index] >> 32
        self.executor.run_tasks(  # also raises the exception of an interrupted search
            grow_deferred_subtree, <void*>self, self.subtree_count,
            2 * row_count * (self.builder.row_cost_ns + 5), DYNAMIC,
        )
        if self.splitter.category_sets.is_out_of_memory:
            return raise_memory_error("Cannot allocate a categorical split.")
        return 0

    cdef int grow_subtree(
        self, int32_t root, bint defers_subtrees, GrowerWorkspace* workspace
    ) except -1 nogil:
        """Split nodes in order of priority. If it `defers_subtrees`, list those that
        one thread should grow in `subtrees`."""
        cdef TreeNode* nodes = self.nodes.nodes
        cdef Heap* pending = &workspace.splittable_nodes
        cdef int64_t index, leaf_count = 1
        cdef int32_t child
        pending.size, workspace.updates = 0, self.updates + nodes[root].start
        if has_split(&nodes[root]):
            push_heap(pending, root, nodes[root].priority)
        while pending.size and leaf_count != self.stopping.max_leaf_nodes:
            index = pop_heap(pending)
            if defers_subtrees and self.is_subtree_task(&nodes[index]):
                self.subtrees[self.subtree_count] = (
                    get_row_count(&nodes[index]) << 32 | index
                )
                self.subtree_count += 1
                continue
            if self.executor.is_interrupted(workspace.thread):
                break
            self.split_node(&nodes[index], workspace)
            leaf_count += 1
            for child in range(nodes[index].left, nodes[index].left + 2):
                if has_split(&nodes[child]):
                    push_heap(pending, child, nodes[child].priority)
        return 0

    cdef bint is_subtree_task(self, const TreeNode* node) noexcept nogil:
        """Whether `node` is a small part of the root, or has little work to divide."""
        cdef int64_t root_row_count = get_row_count(self.nodes.nodes)
        cdef int64_t row_count = get_row_count(node)
        return row_count * (2 * self.executor.thread_count + 4) <= root_row_count or (
            0 < node.depth == self.stopping.max_depth - 1
            and not self.is_worth_dividing(node)
        )

    cdef bint is_worth_dividing(self, const TreeNode* node) noexcept nogil:
        """Whether all threads should share each pass over the node's rows, instead of
        taking a node each. More threads would leave more of them idle."""
        return get_row_count(node) * self.executor.thread_count >= 1 << 18

    cdef int split_node(
        self, TreeNode* node, GrowerWorkspace* workspace
    ) except -1 nogil:
        """Apply `node.split`, and find the splits of the new children."""
        cdef int64_t left_count = self.partitioner.partition(
            &node.split, node.start, node.end, workspace.thread
        )
        cdef TreeNode* left = self.nodes.add_children(node, left_count)
        cdef TreeNode* right = left + 1
        cdef ChildStatisticsJob job = ChildStatisticsJob(<void*>self, left)
        if self.is_worth_dividing(node):
            compute_child_statistics(&job, 0, workspace.thread)
            compute_child_statistics(&job, 1, workspace.thread)
        else:
            self.executor.run_tasks(
                compute_child_statistics, &job, 2, 0.3 * get_row_count(node), DYNAMIC,
                workspace.thread,
            )
        set_default_direction(
            &node.split, left.sample_count > right.sample_count,
            self.splitter.category_sets,
        )
        if node.out_of_bag_end > node.out_of_bag_start:
            left_count = self.partitioner.partition(
                &node.split, node.out_of_bag_start, node.out_of_bag_end,
                workspace.thread,
            )
            left.out_of_bag_end = node.out_of_bag_start + left_count
            right.out_of_bag_start = left.out_of_bag_end

        self.search_children(node, workspace)
        self.release_histogram(node)
        cdef TreeNode* child
        for child in left[:2]:
            if not has_split(child) or child.depth + 1 == self.stopping.max_depth:
                self.release_histogram(child)
        return 0

    cdef void search_children(
        self, TreeNode* parent, GrowerWorkspace* workspace
    ) noexcept nogil:
        cdef TreeNode* left = self.nodes.nodes + parent.left
        cdef bint is_left_smaller = get_row_count(left) < get_row_count(left + 1)
        cdef TreeNode* smaller = left + (not is_left_smaller)
        cdef TreeNode* larger = left + is_left_smaller
        cdef HistogramBuffer* buffer = NULL
        cdef bint is_requantized
        if self.can_split(smaller):
            is_requantized = self.nodes.update_quantization(smaller)
            buffer = self.select_histogram_buffer(smaller, workspace)
            self.search_from_rows(smaller, buffer, workspace)
            if is_requantized or workspace.context.histogram.compact.is_enabled:
                buffer = NULL  # it is not comparable with the parent's
        if not self.can_split(larger):
            return
        if (
            not self.nodes.update_quantization(larger)
            and parent.histogram
            and get_row_count(larger) > MAX_COMPACT_ROW_COUNT
        ):
            self.search_by_subtraction(larger, parent, smaller, buffer, workspace)
        else:
            self.release_histogram(parent)
            buffer = self.select_histogram_buffer(larger, workspace)
            self.search_from_rows(larger, buffer, workspace)

    cdef void search_by_subtraction(
        self, TreeNode* node, TreeNode* parent, const TreeNode* sibling,
        const HistogramBuffer* sibling_histogram, GrowerWorkspace* workspace,
    ) noexcept nogil:
        """Subtract `sibling_histogram` from the parent's, or if it is NULL, the
        sibling's rows."""
        cdef NodeHistogram* histogram = &workspace.context.histogram
        cdef HistogramBuildPlan plan
        # The node takes over its parent's buffer, unless that is the root's. The pool
        # then has a free one, as it has at least two and only the sibling has acquired.
        node.histogram = (
            parent.histogram if parent.depth else self.pool.acquire(workspace.thread)
        )
        self.nodes.configure_quantizer(node, &histogram.quantizer)
        if sibling_histogram:
            plan = plan_sibling_subtraction(
                histogram, node.histogram, parent.histogram, sibling_histogram
            )
        else:
            plan = plan_row_subtraction(
                histogram, node.histogram, parent.histogram,
                self.partitioner.rows + sibling.start, get_row_count(sibling),
                workspace.updates, self.executor,
            )
        parent.histogram = NULL
        self.find_split(node, &plan, workspace)

    cdef void search_from_rows(
        self, TreeNode* node, HistogramBuffer* buffer, GrowerWorkspace* workspace
    ) noexcept nogil:
        cdef NodeHistogram* histogram = &workspace.context.histogram
        self.nodes.configure_quantizer(node, &histogram.quantizer)
        cdef HistogramBuildPlan plan = plan_from_rows(
            histogram, buffer, self.partitioner.rows + node.start, get_row_count(node),
            workspace.updates, self.executor,
        )
        self.find_split(node, &plan, workspace)

    cdef void find_split(
        self, TreeNode* node, const HistogramBuildPlan* plan, GrowerWorkspace* workspace
    ) noexcept nogil:
        """Set `node.split` and `node.priority`."""
        cdef NodeContext* context = &workspace.context
        cdef NodeHistogram* histogram = &context.histogram
        context.rows, context.seed = self.partitioner.rows + node.start, node.seed
        context.row_count = histogram.row_count = get_row_count(node)
        histogram.parent_row_count = node.parent_row_count
        # Compact bins cannot be subtracted, so they suit only a temporary buffer.
        histogram.compact.is_enabled = (
            histogram.sums == workspace.histogram.sums
            and context.row_count <= MAX_COMPACT_ROW_COUNT
        )
        cdef double decrease = node.weight / self.nodes.nodes[0].weight
        if self.nodes.criterion == SQUARED_ERROR:
            initialize_regression_criterion(
                context, sqrt(node.impurity), self.min_weight_leaf
            )
            decrease *= node.impurity
        else:
            initialize_classification_criterion(
                context, self.nodes.class_scales, self.min_weight_leaf
            )
            decrease /= M_LN2 if self.nodes.criterion == ENTROPY else 1
        node.split = self.splitter.find_node_split(context, plan, workspace.thread)
        decrease *= max(node.split.gain, 0.0)
        if decrease * (1 + 1e-12) < self.stopping.min_impurity_decrease:
            node.split = make_empty_record()
        # Smallest first is depth first, which keeps few histograms alive.
        node.priority = decrease if self.stopping.max_leaf_nodes else -context.row_count

    cdef bint can_split(self, const TreeNode* node) noexcept nogil:
        return (
            node.depth < self.stopping.max_depth
            and node.sample_count >= self.stopping.min_samples_split
            and get_row_count(node) > 1
            and node.weight >= 2 * self.min_weight_leaf
            and node.impurity > self.stopping.min_impurity
        )

    cdef HistogramBuffer* select_histogram_buffer(
        self, TreeNode* node, GrowerWorkspace* workspace
    ) noexcept nogil:
        """Let `node` keep a pooled buffer, if subtraction will be faster for its
        children than building from their rows."""
        cdef int64_t row_count = get_row_count(node)
        cdef int64_t sum_count = (
            self.builder.shape.channel_count * self.builder.shape.channel_stride
        )
        if (
            node.depth + 1 < self.stopping.max_depth
            and row_count > MAX_COMPACT_ROW_COUNT
            and row_count * self.builder.row_cost_ns > 0.1 * sum_count
        ):
            node.histogram = self.pool.acquire(workspace.thread)
        return node.histogram if node.histogram else &workspace.histogram

    cdef void release_histogram(self, TreeNode* node) noexcept nogil:
        self.pool.release(node.histogram)
        node.histogram = NULL


cdef TreeGrower create_grower(
    NodeArray nodes, Splitter splitter, SampleArrays samples,
    SplitConstraints constraints, StoppingCriteria stopping,
):
    cdef TreeGrower grower = TreeGrower()
    cdef HistogramBuilder builder = splitter.builder
    cdef Arena arena = Arena()
    cdef int thread, thread_count = builder.executor.thread_count
    cdef int64_t row_count = builder.dataset.training.row_count
    cdef int64_t max_leaf_count = compute_max_leaf_count(&stopping, row_count)
    grower.nodes, grower.builder, grower.splitter = nodes, builder, splitter
    grower.samples, grower.constraints, grower.stopping = samples, constraints, stopping
    grower.executor, grower.arena = builder.executor, arena
    grower.partitioner = RowPartitioner(
        builder.dataset, splitter.category_sets, builder.executor
    )
    grower.pool = HistogramPool(
        builder.shape,
        compute_pool_size(builder, max_leaf_count) if stopping.max_depth > 1 else 0,
        thread_count,
    )
    grower.root_histogram = allocate_histogram_buffer(&builder.shape, arena)
    grower.updates = <HistogramUpdate*>arena.allocate(
        row_count + UPDATE_PADDING, sizeof(HistogramUpdate)
    )
    grower.subtrees = <uint64_t*>arena.allocate(max_leaf_count, sizeof(uint64_t))
    # A stump has no subtrees, and best-first growth must split nodes in order.
    grower.workspace_count = (
        1 if stopping.max_depth == 1 or stopping.max_leaf_nodes else thread_count
    )
    grower.workspaces = <GrowerWorkspace**>arena.allocate_per_thread(
        grower.workspace_count, sizeof(GrowerWorkspace)
    )
    cdef GrowerWorkspace* workspace
    for thread in range(grower.workspace_count):
        workspace = grower.workspaces[thread]
        workspace.thread = thread
        allocate_node_context(
            &workspace.context, builder, samples, nodes.criterion, constraints, arena
        )
        workspace.histogram = allocate_histogram_buffer(&builder.shape, arena)
        workspace.splittable_nodes.items = <HeapItem*>arena.allocate(
            max_leaf_count if stopping.max_leaf_nodes else MAX_PENDING_NODE_COUNT,
            sizeof(HeapItem),
        )
    return grower


cdef int64_t compute_pool_size(
    HistogramBuilder builder, int64_t max_leaf_count
) noexcept:
    if not builder.supports_subtraction:
        return 0
    cdef int64_t thread_count = builder.executor.thread_count
    cdef double budget_bytes = max(
        MIN_POOL_BYTES, 4 * builder.row_cost_ns * builder.dataset.training.row_count
    )
    cdef int64_t buffer_bytes = (
        builder.shape.channel_count * builder.shape.channel_stride * sizeof(int64_t)
    )
    return max(2, min(
        max_leaf_count // 2 + thread_count, 32 * thread_count,
        <int64_t>budget_bytes // buffer_bytes,
    ))


cdef void compute_child_statistics(
    void* context, int64_t index, int _thread
) noexcept nogil:
    cdef const ChildStatisticsJob* job = <ChildStatisticsJob*>context
    cdef TreeNode* child = job.children + index
    (<TreeGrower>job.grower).nodes.compute_statistics(
        child, &(<TreeGrower>job.grower).samples,
        (<TreeGrower>job.grower).partitioner.rows + child.start,
        (<TreeGrower>job.grower).executor,
    )


cdef void grow_deferred_subtree(void* grower, int64_t index, int thread) noexcept nogil:
    """Tasks start with the largest subtree."""
    index = (<TreeGrower>grower).subtree_count - 1 - index
    (<TreeGrower>grower).grow_subtree(
        <uint32_t>(<TreeGrower>grower).subtrees[index], False,
        (<TreeGrower>grower).workspaces[thread],
    )
