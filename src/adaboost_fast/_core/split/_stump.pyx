"""The best split of one node: exact, without reading most rows.

1. Build the node's histogram (histogram/_histogram_builder.pyx).
2. `evaluate_group`: compute the gain at every bin boundary, and an upper bound on the
   gain inside every bin (kernels/split/criteria.h).
3. `refine_candidate`: scan the few bins, and the features of many categories, whose
   bound reaches the best boundary of any feature.
4. `select_best_lane`: take the best; among ties, the first in a random feature order.

The `prange` across features is in `try_run_parallel`, in runtime/_executor.pyx. A
search enters it from the builder, which runs steps 1 and 2 on blocks of features, and
from `find_best_candidate`, which runs step 3. Histograms are integers and step 4 is
serial, so the result does not depend on the number of threads.
"""
cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int32_t, uint64_t

from ..data._sorted_feature cimport SortedFeature
from ..histogram._histogram_builder cimport fill_default_bins
from ..histogram._node_histogram cimport (
    FeatureHistogram, NodeHistogram, get_feature_histogram, get_node_group,
    is_group_omitted,
)
from ..kernels._common cimport (
    LANES, MAX_BIN_COUNT, load_double_relaxed, store_max_relaxed,
)
from ..kernels._histogram cimport FeatureGroup
from ..kernels._split cimport (
    AT_BOUNDARY, BoundarySplits, SplitCandidate, compute_pruning_threshold,
    update_best_split,
)
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport DYNAMIC
from ..runtime._integers cimport hash_seed
from ._bin_scan cimport count_scan_parts, scan_bin_interiors
from ._categorical cimport (
    compute_categorical_bound, compute_squared_weights, find_categorical_split,
)
from ._membership cimport clear_node_rows, mark_node_rows_in_parallel
from ._split_record cimport make_empty_record, make_split_record
from ._workspace cimport (
    GroupSummary, allocate_state, allocate_workspace, compute_workspace_capacity,
)

cdef enum:
    SCREENING_INTERVAL = 4  # groups to pass unscreened, after one passes the screen


@cython.final
cdef class Splitter:
    """Each node samples `max_features` features. Categorical splits are stored in
    `category_sets`, one set per search."""

    def __cinit__(
        self, HistogramBuilder builder, int64_t max_features,
        CategorySetStore category_sets,
    ):
        cdef int thread, thread_count = builder.executor.thread_count
        self.builder, self.category_sets = builder, category_sets
        self.executor, self.arena = builder.executor, Arena()
        self.feature_count = builder.dataset.feature_count
        self.max_features = min(max_features, self.feature_count)
        self.states = <SplitSearchState**>self.arena.allocate_per_thread(
            thread_count, sizeof(SplitSearchState)
        )
        self.workspaces = <ThreadWorkspace**>self.arena.allocate_per_thread(
            thread_count, sizeof(ThreadWorkspace)
        )
        cdef int64_t capacity = compute_workspace_capacity(builder.dataset)
        for thread in range(thread_count):
            allocate_state(self.states[thread], builder, self.max_features, self.arena)
            allocate_workspace(self.workspaces[thread], builder, capacity, self.arena)

    cdef SplitRecord find_node_split(
        self, NodeContext* node, const HistogramBuildPlan* plan, int thread
    ) noexcept nogil:
        """Build `node.histogram` by `plan`, and return the best split. The record is
        empty if no split is feasible, or if the executor is interrupted."""
        cdef SplitSearchState* state = self.states[thread]
        cdef SplitSearch search = SplitSearch(node, state, self.workspaces, thread)
        cdef BuildRequest request = BuildRequest(
            &node.histogram, plan, evaluate_groups, &search, thread
        )
        state.best_gain[0] = -INFINITY
        if not self.builder.build_all_features(&request):
            return make_empty_record()
        if state.feature_permutation:
            return self.find_sampled_split(&search, &request)
        return self.find_best_candidate(&search, list_unpruned_groups(node, state))

    cdef SplitRecord find_sampled_split(
        self, SplitSearch* search, BuildRequest* request
    ) noexcept nogil:
        """Sample `max_features` features, then one at a time until one can split."""
        cdef SplitSearchState* state = search.state
        cdef int32_t* features = state.feature_permutation
        cdef int64_t index, lane_count, start = 0, end = self.max_features
        cdef SplitRecord split = make_empty_record()
        while split.feature < 0 and start < self.feature_count:
            for index in range(start, end):
                swap_with_random(features, index, self.feature_count, search.node.seed)
            lane_count = self.builder.build_sampled_features(
                request, features + start, end - start, state.candidate_lanes
            )
            split = self.find_best_candidate(search, lane_count)
            start, end = end, end + 1
        for index in reversed(range(start)):  # restores the identity permutation
            swap_with_random(features, index, self.feature_count, search.node.seed)
        return split

    cdef SplitRecord find_best_candidate(
        self, SplitSearch* search, int64_t lane_count
    ) noexcept nogil:
        """Steps 3 and 4, on the first `lane_count` of `state.candidate_lanes`."""
        cdef const NodeContext* node = search.node
        cdef SplitSearchState* state = search.state
        cdef int64_t count = prune_candidates(node, state, lane_count)
        cdef double cost_ns = prepare_refinement(node, state, count, self.executor)
        cdef SplitRecord split = make_empty_record()
        if not self.executor.try_run_tasks(
            refine_candidate, search, count * count_scan_parts(node), cost_ns, DYNAMIC,
            search.calling_thread,
        ):
            return split
        merge_scan_parts(node, state, count)
        cdef int64_t lane = select_best_lane(node, state, count)
        cdef FeatureHistogram histogram
        if lane >= 0:
            histogram = get_feature_histogram(&node.histogram, lane)
            split = make_split_record(
                node, state, &histogram, &state.candidates[lane], self.category_sets,
                self.workspaces[search.calling_thread],
            )
        clear_node_rows(node, &state.membership)
        return split


cdef void evaluate_groups(
    void* context, int64_t first_group, int64_t end_group, int thread
) noexcept nogil:
    """Step 2, as the builder's callback."""
    cdef const NodeContext* node = (<SplitSearch*>context).node
    cdef SplitSearchState* state = (<SplitSearch*>context).state
    cdef ThreadWorkspace* workspace = (<SplitSearch*>context).workspaces[thread]
    cdef const FeatureGroup* group
    cdef int64_t index, screening_limit = end_group
    # Later groups have more bins, so they are likelier to increase `best_gain` early.
    for index in reversed(range(first_group, end_group)):
        group = &node.histogram.table.groups[index]
        if group.default_bins[0]:  # a sparse group
            if not state.feature_permutation and index < screening_limit:
                if not get_kernels().split.can_sparse_group_improve(
                    &node.criterion, group, node.histogram.sums,
                    load_double_relaxed(state.best_gain), workspace.kernel_scratch,
                ):
                    state.summaries[index] = GroupSummary(-INFINITY, -INFINITY)
                    continue
                screening_limit = index - SCREENING_INTERVAL
            fill_default_bins(&node.histogram, index)
        evaluate_group(node, state, index, workspace)


cdef void evaluate_group(
    const NodeContext* node, SplitSearchState* state, int64_t index,
    ThreadWorkspace* workspace,
) noexcept nogil:
    cdef FeatureGroup group = get_node_group(&node.histogram, index)
    cdef BoundarySplits* splits = &state.boundary_splits[index]
    cdef double best_gain = -INFINITY, bound = -INFINITY
    cdef int64_t lane
    if group.has_numeric_features:
        # The gain of a feature that the node has not sampled must not prune the others.
        get_kernels().split.evaluate_boundaries(
            &node.criterion, &group, node.histogram.sums, state.bin_bounds,
            NAN if state.feature_permutation else load_double_relaxed(state.best_gain),
            splits, workspace.kernel_scratch,
        )
    if group.has_categorical_features:
        for lane in range(group.lane_count):
            evaluate_categorical_lane(node, state, index, lane, workspace)
    for lane in range(group.lane_count):
        best_gain = max(best_gain, splits.gains[lane])
        bound = max(bound, splits.interior_bounds[lane])
    state.summaries[index] = GroupSummary(best_gain, max(best_gain, bound))
    store_max_relaxed(state.best_gain, best_gain)


cdef void evaluate_categorical_lane(
    const NodeContext* node, SplitSearchState* state, int64_t group_index, int64_t lane,
    ThreadWorkspace* workspace,
) noexcept nogil:
    cdef int64_t lane_index = group_index * LANES + lane
    cdef FeatureHistogram histogram = get_feature_histogram(&node.histogram, lane_index)
    cdef BoundarySplits* splits = &state.boundary_splits[group_index]
    if not histogram.feature.category_count:
        return
    splits.gains[lane] = splits.interior_bounds[lane] = -INFINITY
    if is_group_omitted(&node.histogram, group_index):
        return
    if histogram.feature.is_discounted:  # searched in step 3
        splits.interior_bounds[lane] = compute_categorical_bound(node, &histogram)
    else:
        state.candidates[lane_index] = find_categorical_split(
            node, &histogram, NULL, -INFINITY, workspace
        )
        splits.gains[lane] = state.candidates[lane_index].gain


cdef int64_t list_unpruned_groups(
    const NodeContext* node, SplitSearchState* state
) noexcept nogil:
    """Write the lanes of the groups that can hold the best split to
    `state.candidate_lanes`, and return their count."""
    cdef const NodeHistogram* histogram = &node.histogram
    cdef int64_t group, lane, count = 0
    cdef double best_gain = -INFINITY
    for group in range(histogram.table.count):
        best_gain = max(best_gain, state.summaries[group].best_gain)
    cdef double threshold = compute_pruning_threshold(&node.criterion, best_gain)
    for group in range(histogram.table.count):
        if state.summaries[group].gain_bound >= threshold:
            for lane in range(histogram.table.groups[group].lane_count):
                state.candidate_lanes[count] = group * LANES + lane
                count += 1
    return count


cdef int64_t prune_candidates(
    const NodeContext* node, SplitSearchState* state, int64_t count
) noexcept nogil:
    """Keep the candidate lanes whose gain or bound reaches the best boundary split
    among them, and return their count."""
    cdef int64_t* lanes = state.candidate_lanes
    cdef int64_t index, lane, kept_count = 0
    cdef double best_gain = -INFINITY
    for index in range(count):
        best_gain = max(best_gain, get_boundary_gain(state, lanes[index]))
    state.best_gain[0] = state.boundary_gain = best_gain
    cdef double threshold = get_threshold(node, state)
    for index in range(count):
        lane = lanes[kept_count] = lanes[index]
        kept_count += threshold <= max(
            get_boundary_gain(state, lane), get_interior_bound(state, lane)
        )
    for index in range(kept_count):  # the best goes first, to prune the others
        if get_boundary_gain(state, lanes[index]) == best_gain:
            lanes[0], lanes[index] = lanes[index], lanes[0]
    return kept_count


cdef double prepare_refinement(
    const NodeContext* node, SplitSearchState* state, int64_t count,
    ParallelExecutor executor,
) noexcept nogil:
    """Run the passes over the node's rows that step 3 needs, and return the estimated
    cost of that step in nanoseconds."""
    cdef const SortedFeature* feature
    cdef int64_t lane, scan_count = 0, category_count = 0
    cdef double threshold = get_threshold(node, state)
    for lane in state.candidate_lanes[:count]:
        feature = node.histogram.table.features[lane]
        if feature.is_discounted:
            category_count += feature.category_count
        else:
            scan_count += get_interior_bound(state, lane) >= threshold
    # A scan filters whole bins, or else makes a pass over the node's rows.
    cdef double scan_ns = min(0.1 * node.training.row_count, <double>node.row_count)
    cdef double cost_ns = scan_count * scan_ns + 4.0 * category_count
    if scan_count and executor.can_run_parallel(cost_ns):  # otherwise on demand
        mark_node_rows_in_parallel(node, &state.membership, executor)
    if category_count:
        compute_squared_weights(node, state.squared_weights)
    return cost_ns


cdef void refine_candidate(void* context, int64_t index, int thread) noexcept nogil:
    """Step 3: find the best split in one part of one lane."""
    cdef const NodeContext* node = (<SplitSearch*>context).node
    cdef SplitSearchState* state = (<SplitSearch*>context).state
    cdef ThreadWorkspace* workspace = (<SplitSearch*>context).workspaces[thread]
    cdef int64_t part_count = count_scan_parts(node), part = index % part_count
    cdef int64_t lane = state.candidate_lanes[index // part_count]
    cdef FeatureHistogram histogram = get_feature_histogram(&node.histogram, lane)
    cdef double best_gain = load_double_relaxed(state.best_gain)
    cdef double threshold = compute_pruning_threshold(&node.criterion, best_gain)
    if part == 0 and histogram.feature.is_discounted:
        state.candidates[lane] = find_categorical_split(
            node, &histogram, state.squared_weights, threshold, workspace
        )
    if histogram.feature.category_count:
        return

    cdef int64_t bin = <int64_t>state.boundary_splits[lane // LANES].bins[lane % LANES]
    cdef SplitCandidate candidate
    candidate.gain, candidate.rank = get_boundary_gain(state, lane), AT_BOUNDARY
    candidate.missing_go_to_left = bin > MAX_BIN_COUNT
    candidate.bin = min(bin % (MAX_BIN_COUNT + 1), <int64_t>histogram.bin_count)
    candidate.last_left_row = candidate.first_right_row = 0
    if get_interior_bound(state, lane) >= threshold:
        scan_bin_interiors(
            node, state, &histogram, part, best_gain, &candidate, workspace
        )
        store_max_relaxed(state.best_gain, candidate.gain)
    if part == 0:
        state.candidates[lane] = candidate
    else:
        state.part_candidates[index] = candidate


cdef void merge_scan_parts(
    const NodeContext* node, SplitSearchState* state, int64_t count
) noexcept nogil:
    cdef int64_t index, lane, part, part_count = count_scan_parts(node)
    for index in range(count if part_count > 1 else 0):
        lane = state.candidate_lanes[index]
        if node.histogram.table.features[lane].category_count:
            continue
        for part in range(1, part_count):
            update_best_split(
                &node.criterion, &state.part_candidates[index * part_count + part],
                &state.candidates[lane],
            )


cdef int64_t select_best_lane(
    const NodeContext* node, const SplitSearchState* state, int64_t count
) noexcept nogil:
    """Step 4. Return -1 if no candidate has a split."""
    cdef int64_t lane, best_lane = -1
    cdef double best_gain = -INFINITY
    cdef uint64_t tie_break_key, best_key = 0
    for lane in state.candidate_lanes[:count]:
        best_gain = max(best_gain, state.candidates[lane].gain)
    if best_gain == -INFINITY:
        return -1
    for lane in state.candidate_lanes[:count]:
        if state.candidates[lane].gain >= best_gain - node.criterion.tolerance:
            tie_break_key = hash_seed(
                ~node.seed, node.histogram.table.features[lane].index
            )
            if best_lane < 0 or tie_break_key < best_key:
                best_lane, best_key = lane, tie_break_key
    return best_lane


cdef inline double get_threshold(
    const NodeContext* node, const SplitSearchState* state
) noexcept nogil:
    """Return a finite pruning threshold, so that it excludes a bound of -inf."""
    return max(compute_pruning_threshold(&node.criterion, state.best_gain[0]), -1e300)


cdef inline double get_boundary_gain(
    const SplitSearchState* state, int64_t lane
) noexcept nogil:
    return state.boundary_splits[lane // LANES].gains[lane % LANES]


cdef inline double get_interior_bound(
    const SplitSearchState* state, int64_t lane
) noexcept nogil:
    return state.boundary_splits[lane // LANES].interior_bounds[lane % LANES]


cdef inline void swap_with_random(
    int32_t* features, int64_t index, int64_t count, uint64_t seed
) noexcept nogil:
    """One step of a Fisher-Yates shuffle. Repeating a step undoes it."""
    cdef int64_t other = index + hash_seed(seed, index + 2) % <uint64_t>(count - index)
    features[index], features[other] = features[other], features[index]
