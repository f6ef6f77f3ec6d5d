"""Derives a node's CriterionState from the totals of its histogram."""
from libc.math cimport log, sqrt
from libc.stdint cimport int32_t

from ..kernels._histogram cimport NEGATIVE_RESIDUAL, POSITIVE_RESIDUAL
from ..kernels._split cimport CLASSIFICATION_ERROR, ENTROPY

# The rounding error of a gain, in a node of weight and impurity 1.
cdef double GAIN_TOLERANCE = 1e-14


cdef int allocate_node_context(
    NodeContext* node, HistogramBuilder builder, SampleArrays samples,
    Criterion criterion, SplitConstraints constraints, Arena arena,
) except -1:
    """Initialize the parts of `node` that are reused from one node to the next."""
    cdef CriterionState* state = &node.criterion
    node.training = &builder.dataset.training
    builder.allocate_histogram(&node.histogram, samples, arena)
    state.criterion, state.channel_stride = criterion, builder.shape.channel_stride
    state.units = <double*>arena.allocate(builder.shape.channel_count, sizeof(double))
    state.totals = <double*>arena.allocate(builder.shape.channel_count, sizeof(double))
    state.min_samples_leaf = constraints.min_samples_leaf
    state.is_constrained = (
        constraints.min_samples_leaf > 1 or constraints.min_weight_fraction_leaf > 0
    )
    return 0


cdef void initialize_classification_criterion(
    NodeContext* node, const double* class_scales, double min_weight_leaf
) noexcept nogil:
    cdef CriterionState* state = &node.criterion
    cdef const int64_t* totals = node.histogram.totals
    cdef const double* multipliers = node.histogram.quantizer.multipliers
    cdef int32_t position, label
    cdef double fraction, weight = 0, sum_of_squares = 0
    set_active_channels(node)
    for position in range(state.active.weight_count):
        label = state.active.channels[position]
        state.units[position] = class_scales[label] / multipliers[label]
        weight += totals[label] * state.units[position]
    state.weight = state.baseline = 0
    for position in range(state.active.weight_count):
        state.units[position] /= weight
        fraction = totals[state.active.channels[position]] * state.units[position]
        state.totals[position] = fraction
        state.weight += fraction
        sum_of_squares += fraction * fraction
        if state.criterion == ENTROPY:
            state.baseline -= fraction * log(fraction)
        elif state.criterion == CLASSIFICATION_ERROR:
            state.baseline = max(state.baseline, fraction)
    state.min_weight_leaf = min_weight_leaf / weight
    state.impurity = 1 - sum_of_squares
    state.tolerance = GAIN_TOLERANCE * sqrt(max(state.impurity, 1e-16))


cdef void initialize_regression_criterion(
    NodeContext* node, double target_std, double min_weight_leaf
) noexcept nogil:
    cdef CriterionState* state = &node.criterion
    cdef const NodeHistogram* histogram = &node.histogram
    cdef int32_t channel
    set_active_channels(node)
    for channel in range(state.active.weight_count):
        state.units[channel] = 1 / (histogram.quantizer.multipliers[0] * target_std)
        state.totals[channel] = histogram.totals[channel] * state.units[channel]
    state.weight = histogram.totals[histogram.shape.count_channel]
    state.baseline = (
        state.totals[POSITIVE_RESIDUAL] - state.totals[NEGATIVE_RESIDUAL]
    ) / state.weight
    state.min_weight_leaf, state.tolerance = min_weight_leaf, GAIN_TOLERANCE
    state.impurity = 1


cdef inline void set_active_channels(NodeContext* node) noexcept nogil:
    """Also set up the count channel, which is not normalized."""
    cdef const NodeHistogram* histogram = &node.histogram
    cdef int32_t position = histogram.active.weight_count
    cdef int32_t channel = histogram.shape.count_channel
    node.criterion.active = histogram.active
    if histogram.shape.has_count_channel:
        node.criterion.units[position] = 1
        node.criterion.totals[position] = histogram.totals[channel]
