"""The native tree as a weak learner: it samples rows, grows a tree and stores it."""
cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport ldexp
from libc.stdint cimport int32_t, int64_t, uint32_t

from ..data._presorted_dataset cimport PresortedDataset
from ..histogram._histogram_builder cimport (
    HistogramBuilder, create_histogram_builder, make_histogram_shape,
)
from ..kernels._histogram cimport HistogramShape
from ..kernels._samples cimport SampleArrays, estimate_access_cost_ns
from ..kernels._split cimport CLASSIFICATION_ERROR, ENTROPY, GINI, SQUARED_ERROR
from ..runtime._arena cimport Arena
from ..runtime._dynamic_array cimport DynamicArray
from ..runtime._executor cimport ParallelExecutor
from ..samples._bootstrap cimport BootstrapSampler
from ..samples._learner cimport LeafClassSegment, WeakLearner
from ..samples._weights cimport SampleWeights, WeightDeltas
from ..split._category_sets cimport CategorySetStore
from ..split._node_context cimport SplitConstraints
from ..split._stump cimport Splitter
from ._grower cimport (
    StoppingCriteria, TreeGrower, compute_max_leaf_count, create_grower,
)
from ._node_array cimport NodeArray, TreeNode, get_row_count, has_split
from ._root_partitioner cimport RootPartitioner
from ._tree_writer cimport StoredLeaf, TreeWriter

import numpy as np

CRITERIA = {
    "gini": GINI, "entropy": ENTROPY, "error": CLASSIFICATION_ERROR,
    "squared_error": SQUARED_ERROR,
}

# Below this error, quantized sums have too few digits for the estimator weight.
cdef double MIN_QUANTIZED_ERROR = 1e-5


@cython.final
cdef class TreeLearner(WeakLearner):
    """Grows trees with `parameters` (a TreeParameters) on the `rows` of `view`.

    With `targets`, they are regression trees. With a `sampler`, which regression needs,
    each tree fits a bootstrap sample instead of the weights. `draw_seeds(count)`
    returns one seed per tree. `smoothing` is as in TreeWriter. The categorical
    splits of `discounted_features` compete by their expected gain on unseen rows.
    """
    cdef readonly TreeWriter writer
    cdef readonly DynamicArray seeds
    cdef NodeArray nodes
    cdef TreeGrower grower
    cdef RootPartitioner root_partitioner  # None unless the trees are weighted stumps
    cdef BootstrapSampler sampler
    cdef object draw_seeds
    cdef const double* class_weights  # the tree's own; or NULL
    # In classification with a bootstrap: sample counts times `weight_per_draw`.
    cdef double* bootstrap_weights
    cdef double weight_per_draw
    cdef Arena arena

    def __cinit__(
        self, view, rows, category_counts, targets, SampleWeights weights, parameters,
        *, ParallelExecutor executor, BootstrapSampler sampler, draw_seeds,
        int64_t round_count, double smoothing, discounted_features,
    ):
        cdef Arena arena = Arena()
        cdef int64_t row_count = weights.row_count, class_count = weights.class_count
        cdef bint is_regression = targets is not None
        if is_regression and sampler is None:
            raise ValueError("A regression tree needs a sampler; got sampler=None.")
        self.arena, self.sampler, self.draw_seeds = arena, sampler, draw_seeds
        self.seeds = DynamicArray(np.int64)
        self.class_weights = <double*>arena.retain_array(
            parameters.class_weight, np.float64
        )
        cdef SplitConstraints constraints = SplitConstraints(
            parameters.min_samples_leaf, parameters.min_weight_fraction_leaf
        )
        cdef StoppingCriteria stopping = StoppingCriteria(
            parameters.max_depth, parameters.max_leaf_nodes,
            parameters.min_samples_split, parameters.min_impurity_decrease, DBL_EPSILON,
        )

        cdef SampleArrays samples = SampleArrays(
            NULL, NULL, NULL, NULL, NULL, estimate_access_cost_ns(row_count)
        )
        cdef int exponent = 0
        if is_regression:
            # Scaling by a power of two is exact, and keeps squares from overflowing.
            exponent = np.frexp(np.abs(targets).max())[1] - 1
            targets = np.ldexp(targets, -exponent)
            samples.targets = <double*>arena.retain_array(targets, np.float64)
            stopping.min_impurity_decrease = ldexp(
                stopping.min_impurity_decrease, -2 * exponent
            )
            stopping.min_impurity *= min(ldexp(1, -2 * exponent), <double>targets.var())
        else:
            samples.labels, samples.class_starts = weights.labels, weights.class_starts
            samples.weights = weights.unscaled
        if sampler is not None:
            samples.sample_counts = sampler.sample_counts
        if sampler is not None and not is_regression:
            self.weight_per_draw = ldexp(1, 60 - len(rows).bit_length())
            self.bootstrap_weights = <double*>arena.allocate(row_count, sizeof(double))
            samples.weights = self.bootstrap_weights

        cdef int64_t max_leaf_count = compute_max_leaf_count(&stopping, row_count)
        cdef HistogramShape shape = make_histogram_shape(
            class_count, is_regression, constraints.min_samples_leaf > 1
        )
        dataset = PresortedDataset(
            view, rows, category_counts, discounted_features, shape.channel_count,
            executor,
        )
        cdef HistogramBuilder builder = create_histogram_builder(
            dataset, shape, parameters.max_features, executor
        )
        category_sets = CategorySetStore(2 * max_leaf_count)
        self.nodes = NodeArray(
            CRITERIA[parameters.criterion], class_count, 2 * max_leaf_count
        )
        self.grower = create_grower(
            self.nodes, Splitter(builder, parameters.max_features, category_sets),
            samples, constraints, stopping,
        )
        if stopping.max_depth == 1 and sampler is None:
            self.root_partitioner = RootPartitioner(
                self.nodes, dataset, category_sets, weights, shape.channel_count,
                executor,
            )
        self.writer = TreeWriter(
            self.nodes, category_sets, max_leaf_count, stopping.max_depth, round_count,
            smoothing, ldexp(1, exponent),
        )
        self.segments = <LeafClassSegment*>arena.allocate(
            min(2 * max_leaf_count * class_count, row_count + 2 * class_count),
            sizeof(LeafClassSegment),
        )

    cdef int fit(self, SampleWeights weights) except -1 nogil:
        cdef int64_t seed = self.get_next_seed()
        cdef WeightDeltas deltas
        self.set_class_scales(weights)
        if self.sampler is None:
            deltas = weights.consume_deltas()
            self.grower.search_root(seed, weights.quantized_sums, &deltas)
        else:
            self.draw_sample(weights)
            self.grower.search_root(seed, NULL, NULL)
        if self.root_partitioner is not None and self.try_finish_stump(weights):
            return 0
        self.grower.grow_tree()
        self.writer.append_tree()
        self.list_segments(weights)
        return 0

    cdef int rollback_round(self) except -1 nogil:
        self.writer.remove_last_tree()
        return 0

    cdef int64_t get_next_seed(self) except -1 nogil:
        """Seeds are drawn in batches, unless a bootstrap uses the stream in between."""
        cdef int64_t index = self.writer.roots.length - 1
        if index == self.seeds.length:
            self.append_seeds(
                1 if self.sampler is not None
                else max(1, min(self.writer.expected_tree_count - index, 256 + index))
            )
        return (<int64_t*>self.seeds.data)[index]

    cdef int append_seeds(self, int64_t count) except -1 with gil:
        self.seeds.append(count, 0)
        self.seeds.get_view()[self.seeds.length - count:] = self.draw_seeds(count)
        return 0

    cdef void set_class_scales(self, SampleWeights weights) noexcept nogil:
        cdef int32_t label
        for label in range(weights.class_count):
            self.nodes.class_scales[label] = (
                weights.scales[label] if self.sampler is None
                else 1 / self.weight_per_draw if self.bootstrap_weights
                else 1
            ) * (self.class_weights[label] if self.class_weights else 1)

    cdef int draw_sample(self, SampleWeights weights) except -1 nogil:
        self.sampler.draw_sample(weights)
        cdef const uint32_t* sample_counts = self.sampler.sample_counts
        cdef double* bootstrap_weights = self.bootstrap_weights
        cdef double weight_per_draw = self.weight_per_draw
        cdef int64_t row
        if bootstrap_weights:
            for row in range(weights.row_count):
                bootstrap_weights[row] = sample_counts[row] * weight_per_draw
        return 0

    cdef void list_segments(self, SampleWeights weights) noexcept nogil:
        cdef const StoredLeaf* leaf
        cdef const TreeNode* node
        self.segment_count = 0
        for leaf in self.writer.leaves[:self.writer.leaf_count]:
            node = leaf.node
            self.add_leaf(
                self.grower.partitioner.rows + node.start, get_row_count(node),
                leaf.prediction,
                self.nodes.get_values(node) if self.sampler is None else NULL, weights,
            )
            self.add_leaf(
                self.grower.partitioner.rows + node.out_of_bag_start,
                node.out_of_bag_end - node.out_of_bag_start, leaf.prediction, NULL,
                weights,
            )

    cdef int try_finish_stump(self, SampleWeights weights) except -1 nogil:
        """Complete a stump without a pass over all rows. Return False, with only the
        root left, if it has no split or its error needs the unrounded weights."""
        if not has_split(self.nodes.nodes):
            return False
        self.root_partitioner.split_root(self.grower.get_root_context())
        self.writer.append_tree()
        self.root_partitioner.list_segments(
            self.writer.leaves[0].prediction, self.writer.leaves[1].prediction,
            self.segments,
        )
        self.segment_count = 2 * weights.class_count
        if self.sum_misclassified_weight(weights) >= MIN_QUANTIZED_ERROR:
            return True
        self.writer.remove_last_tree()
        self.nodes.remove_children()
        return False
