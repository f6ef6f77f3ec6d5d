/* Converts raw predictions, laid out as [output][row], to class indices, decisions or
 * probabilities. Two classes have one output: the second's score minus the first's. */

/* Returns the first class with the highest raw prediction. */
INLINE Float64Vector compute_argmax(const double *raw, int64_t output_count, int64_t stride)
{
    Float64Vector max_value = VECTOR_AT(raw, 0), class_index = ZERO;
    if (output_count == 1)
        return vector_select(vector_greater(max_value, ZERO), broadcast(1), ZERO);
    for (int64_t k = 1; k < output_count; k++) {
        const Float64Vector value = VECTOR_AT(raw, k * stride);
        class_index =
            vector_select(vector_greater(value, max_value), broadcast(k), class_index);
        max_value = vector_max(value, max_value);
    }
    return class_index;
}

#define FOR_EACH_ROW_VECTOR(row) for (int64_t row = 0; row < count; row += VECTOR_WIDTH)

/* A column of up to TRANSFORM_ROW_COUNT outputs. */
typedef double OutputColumn[TRANSFORM_ROW_COUNT];

/* The logits are `raw` times `scale`. Each step is a loop over the rows, since one long
 * dependency chain would leave the processor idle. */
INLINE void compute_softmax(const double *raw, int64_t class_count, int64_t stride,
                            int64_t count, double scale, OutputColumn *restrict probabilities)
{
    OutputColumn maxima, totals;
    Float64Vector max_gap = ZERO;
    FOR_EACH_ROW_VECTOR(row)
    {
        Float64Vector high = VECTOR_AT(raw, row), low = high;
        for (int64_t k = 1; k < class_count; k++) {
            high = vector_max(VECTOR_AT(raw, k * stride + row), high);
            low = vector_min(VECTOR_AT(raw, k * stride + row), low);
        }
        VECTOR_AT(maxima, row) = high, VECTOR_AT(totals, row) = ZERO;
        max_gap = vector_max(high - low, max_gap);
    }
    /* Uncalibrated logits of many classes are that close. The result is the same. */
    const int is_reduced =
        !mask_to_bits(vector_greater(max_gap * scale, broadcast(MAX_REDUCED)));
    for (int64_t k = 0; k < class_count; k++)
        FOR_EACH_ROW_VECTOR(row)
        {
            const Float64Vector logit =
                (VECTOR_AT(raw, k * stride + row) - VECTOR_AT(maxima, row)) * scale;
            VECTOR_AT(totals, row) += VECTOR_AT(probabilities[k], row) =
                is_reduced ? exp_reduced(logit) : vector_exp(logit);
        }
    FOR_EACH_ROW_VECTOR(row)
    {
        const Float64Vector inverse = 1 / VECTOR_AT(totals, row);
        for (int64_t k = 0; k < class_count; k++)
            VECTOR_AT(probabilities[k], row) *= inverse;
    }
}

INLINE void compute_sigmoid(const double *raw, int64_t count, double scale,
                            OutputColumn *restrict probabilities)
{
    FOR_EACH_ROW_VECTOR(row)
    VECTOR_AT(probabilities[0], row) = vector_exp(-vector_abs(VECTOR_AT(raw, row) * scale));
    FOR_EACH_ROW_VECTOR(row)
    {
        const Float64Vector odds = VECTOR_AT(probabilities[0], row), higher = 1 / (1 + odds),
                            lower = odds * higher;
        const Mask is_positive = vector_greater(VECTOR_AT(raw, row), ZERO);
        VECTOR_AT(probabilities[0], row) = vector_select(is_positive, lower, higher);
        VECTOR_AT(probabilities[1], row) = vector_select(is_positive, higher, lower);
    }
}

INLINE void compute_columns(const TransformParameters transform, const double *raw,
                            int64_t stride, int64_t count, double weight_sum,
                            OutputColumn *restrict columns)
{
    if (transform.kind == CLASS_INDICES) {
        FOR_EACH_ROW_VECTOR(row)
        { /* A small number plus 2^52 holds that number in its low bits. */
            const Float64Vector class_index =
                compute_argmax(raw + row, transform.output_count, stride);
            VECTOR_AT(columns[0], row) =
                (Float64Vector)((Int64Vector)(class_index + 0x1p52) & UINT32_MAX);
        }
    } else if (transform.kind == PROBABILITIES) {
        const double scale =
            transform.logit_scale * (1 + transform.other_class_penalty) / weight_sum;
        if (transform.column_count == 2)
            compute_sigmoid(raw, count, scale, columns);
        else
            compute_softmax(raw, transform.column_count, stride, count, scale, columns);
    } else {
        for (int64_t k = 0; k < transform.column_count; k++)
            FOR_EACH_ROW_VECTOR(row)
            {
                Float64Vector output = VECTOR_AT(raw, k * stride + row);
                if (transform.kind == DECISIONS) {
                    output /= weight_sum;
                    output += (output - 1) * transform.other_class_penalty;
                }
                VECTOR_AT(columns[k], row) = output;
            }
    }
}

/* The values may be integers. */
INLINE void interleave_columns(int64_t column_count, const OutputColumn *restrict columns,
                               int64_t count, double *restrict out)
{
    int64_t row = 0;
    for (; column_count >= VECTOR_WIDTH && row + VECTOR_WIDTH <= count; row += VECTOR_WIDTH)
        for (int64_t k = 0; k < column_count; k += VECTOR_WIDTH) {
            const int64_t first =
                k + VECTOR_WIDTH <= column_count ? k : column_count - VECTOR_WIDTH;
            Float64Vector block[VECTOR_WIDTH];
            for (int i = 0; i < VECTOR_WIDTH; i++)
                block[i] = VECTOR_AT(columns[first + i], row);
            transpose(block);
            for (int i = 0; i < VECTOR_WIDTH; i++)
                VECTOR_AT(out, (row + i) * column_count + first) = block[i];
        }
    for (; row < count; row++)
        for (int64_t k = 0; k < column_count; k++)
            ((AliasingIndex *)out)[row * column_count + k] =
                ((const AliasingIndex *)columns[k])[row];
}

/* Writes `count` rows of `column_count`: int64 for class indices, and otherwise doubles.
 * `weight_sum` is the estimator weight in `raw`, which must be readable up to a multiple of
 * LANES. `scratch` has TRANSFORM_ROW_COUNT doubles per column. */
static void apply_transform(const TransformParameters *transform, const double *raw,
                            int64_t stride, int64_t count, double weight_sum, double *scratch,
                            void *out)
{
    const int64_t column_count = transform->column_count;
    OutputColumn *const columns = (OutputColumn *)scratch;
    for (int64_t row = 0; row < count; row += TRANSFORM_ROW_COUNT) {
        const int64_t size =
            count - row < TRANSFORM_ROW_COUNT ? count - row : TRANSFORM_ROW_COUNT;
        double *const rows = (double *)out + row * column_count;
        compute_columns(*transform, raw + row, stride, size, weight_sum, columns);
        if (column_count == 1)
            interleave_columns(1, columns, size, rows);
        else if (column_count == 2)
            interleave_columns(2, columns, size, rows);
        else
            interleave_columns(column_count, columns, size, rows);
    }
}

/* Returns the weight of the rows whose predicted class is their label. */
static double sum_correct_weight(const double *raw, int64_t output_count, const Tile *tile,
                                 const double *labels, const double *weights)
{
    double correct_weights[LANES] = {0}, total = 0;
    for (int64_t row = 0; row < tile->row_count; row += LANES)
        for (int lane = 0; lane < LANES; lane += VECTOR_WIDTH) {
            const Float64Vector class_index =
                compute_argmax(raw + row + lane, output_count, tile->stride);
            const Mask is_correct = vector_equal(class_index, VECTOR_AT(labels, row + lane));
            VECTOR_AT(correct_weights, lane) = add_masked(
                is_correct, VECTOR_AT(correct_weights, lane), VECTOR_AT(weights, row + lane));
        }
    for (int lane = 0; lane < LANES; lane++)
        total += correct_weights[lane];
    return total;
}
