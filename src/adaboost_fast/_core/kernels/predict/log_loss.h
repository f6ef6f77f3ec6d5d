/* The log loss of softmax(scale * raw), and its first three derivatives by `scale`.
 *
 * Early stopping evaluates this in every round, so it works in single precision: twice the
 * lanes and half the terms. The result has a relative error of about 1e-7. */

enum { FLOAT_WIDTH = 2 * VECTOR_WIDTH };
typedef float Float32Vector
    __attribute__((vector_size(8 * VECTOR_WIDTH), aligned(4), may_alias));
typedef int32_t Int32Vector
    __attribute__((vector_size(8 * VECTOR_WIDTH), aligned(4), may_alias));
typedef double DoubleWidthVector
    __attribute__((vector_size(16 * VECTOR_WIDTH), aligned(8), may_alias));

INLINE Float32Vector max_float32(Float32Vector a, Float32Vector b)
{
#if VECTOR_WIDTH == 8
    return _mm512_max_ps(a, b);
#elif VECTOR_WIDTH == 4
    return _mm256_max_ps(a, b);
#else
    const Int32Vector mask = a > b;
    return (Float32Vector)((mask & (Int32Vector)a) | (~mask & (Int32Vector)b));
#endif
}

/* For x <= 80. The lower limit keeps later products out of the slow subnormal range. */
INLINE Float32Vector exp_float32(Float32Vector x)
{
    x = max_float32(x, (Float32Vector){0} - 40);
    const Float32Vector shifted = x * 1.44269504f + 0x1.8p23f; /* rounds x / ln 2 */
    const Float32Vector reduced = x - (shifted - 0x1.8p23f) * 0.693147181f,
                        square = reduced * reduced;
    const Float32Vector high = (1 / 24.f + reduced * (1 / 120.f)) + square * (1 / 720.f);
    const Float32Vector series =
        (1 + reduced) + square * ((0.5f + reduced * (1 / 6.f)) + square * high);
    return (Float32Vector)((Int32Vector)series +
                           (((Int32Vector)shifted - 0x4b400000) * (1 << 23)));
}

/* For x >= 1. */
INLINE Float32Vector log_float32(Float32Vector x)
{
    const Int32Vector exponent = ((Int32Vector)x - 0x3f3504f3) >> 23; /* from sqrt(1 / 2) */
    const Float32Vector mantissa = (Float32Vector)((Int32Vector)x - (exponent << 23));
    const Float32Vector ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
    const Float32Vector series =
        2 + square * (2 / 3.f + square * (2 / 5.f + square * (2 / 7.f)));
    return __builtin_convertvector(exponent, Float32Vector) * 0.693147181f + series * ratio;
}

#define LOAD_DOUBLES(array, index) (((const DoubleWidthVector *)(array))[index])
#define TO_FLOAT32(doubles) __builtin_convertvector(doubles, Float32Vector)

#define FOR_EACH_VECTOR(index) for (int64_t index = 0; index < count; index++)
enum { MAX_VECTOR_COUNT = MAX_LOSS_ROW_COUNT / FLOAT_WIDTH };

#define MOMENTS_AT(softmax, power, index) (((Float32Vector *)(softmax)->moments[power])[index])

/* Adds `sign` times the terms of `gaps`. Each step is a loop of its own, since one long
 * dependency chain would leave the processor idle. */
INLINE void add_gaps(SoftmaxMoments *softmax, const Float32Vector *gaps, int64_t count,
                     float is_scaled, float sign)
{
    Float32Vector odds[MAX_VECTOR_COUNT];
    FOR_EACH_VECTOR (i)
        odds[i] = exp_float32(gaps[i] * is_scaled);
    FOR_EACH_VECTOR (i) {
        Float32Vector term = sign * odds[i];
#pragma GCC unroll 4
        for (int power = 0; power < 4; power++, term *= gaps[i])
            MOMENTS_AT(softmax, power, i) += term;
    }
}

/* Returns (values - references) * unit. The subtraction needs double precision. */
INLINE Float32Vector load_gaps(const double *values, const double *references, int64_t index,
                               double unit)
{
    return TO_FLOAT32((LOAD_DOUBLES(values, index) - LOAD_DOUBLES(references, index)) * unit);
}

/* `raw` is [output][stride]. `row_count` is a multiple of 2 * LANES, and at most
 * MAX_LOSS_ROW_COUNT. `unit` is the scale, unless that is 0 and so not `is_scaled`. */
static void compute_softmax_moments(const double *raw, int64_t output_count, int64_t stride,
                                    const double *targets, int64_t row_count, double unit,
                                    int is_scaled, SoftmaxMoments *softmax)
{
    const int64_t count = row_count / FLOAT_WIDTH;
    Float32Vector gaps[MAX_VECTOR_COUNT];
    memset(softmax->moments, 0, sizeof softmax->moments);
    for (int64_t row = 0; row < row_count; row += VECTOR_WIDTH) {
        Float64Vector maxima = output_count == 1 ? ZERO : broadcast(-INFINITY);
        for (int64_t k = 0; k < output_count; k++)
            maxima = vector_max(VECTOR_AT(raw, k * stride + row), maxima);
        VECTOR_AT(softmax->references, row) = maxima;
    }
    if (output_count == 1) { /* the two logits are 0 and `raw`, and one has a gap of 0 */
        FOR_EACH_VECTOR (i) {
            const Float32Vector logit = TO_FLOAT32(LOAD_DOUBLES(raw, i) * unit);
            gaps[i] = -max_float32(logit, -logit);
            MOMENTS_AT(softmax, 0, i) += 1;
        }
        add_gaps(softmax, gaps, count, is_scaled, 1);
        return;
    }
    /* Relative to the rounded offset that sum_log_loss adds back, so that its rounding cancels.
     */
    Float32Vector offsets[MAX_VECTOR_COUNT];
    FOR_EACH_VECTOR (i)
        offsets[i] = load_gaps(softmax->references, targets, i, unit);
    for (int64_t k = 0; k < output_count; k++) {
        FOR_EACH_VECTOR (i)
            gaps[i] = load_gaps(raw + k * stride, targets, i, unit) - offsets[i];
        add_gaps(softmax, gaps, count, is_scaled, 1);
    }
}

/* Replaces one raw prediction of each row, at the same scale. Returns 0, and leaves the
 * moments invalid, if a gap has become too large for single precision. */
static int update_softmax_moments(const double *old_raw, const double *new_raw,
                                  int64_t row_count, double scale, SoftmaxMoments *softmax)
{
    enum { MAX_GAP = 8 };
    const int64_t count = row_count / FLOAT_WIDTH;
    Float32Vector gaps[MAX_VECTOR_COUNT], max_gaps = {0};
    FOR_EACH_VECTOR (i) {
        gaps[i] = load_gaps(new_raw, softmax->references, i, scale);
        max_gaps = max_float32(gaps[i], max_gaps);
    }
    for (int lane = 0; lane < FLOAT_WIDTH; lane++)
        if (max_gaps[lane] > MAX_GAP)
            return 0;
    add_gaps(softmax, gaps, count, 1, 1);
    FOR_EACH_VECTOR (i)
        gaps[i] = load_gaps(old_raw, softmax->references, i, scale);
    add_gaps(softmax, gaps, count, 1, -1);
    return 1;
}

/* `targets` holds the mean of a row's raw predictions under its label's distribution.
 * Derivatives are by scale / `unit`, which keeps them within single precision's range. */
static LogLoss sum_log_loss(const SoftmaxMoments *softmax, const double *targets,
                            const float *weights, int64_t row_count, double unit, int is_scaled)
{
    const int64_t count = row_count / FLOAT_WIDTH;
    Float32Vector log_totals[MAX_VECTOR_COUNT];
    FOR_EACH_VECTOR (i)
        log_totals[i] = log_float32(MOMENTS_AT(softmax, 0, i));
    float totals[4][2 * LANES] = {0};
    FOR_EACH_VECTOR (i) {
        /* The derivatives of log-sum-exp are the cumulants of the logits. */
        const Float32Vector inverse = 1 / MOMENTS_AT(softmax, 0, i);
        const Float32Vector mean = MOMENTS_AT(softmax, 1, i) * inverse;
        const Float32Vector variance = MOMENTS_AT(softmax, 2, i) * inverse - mean * mean;
        const Float32Vector offset = load_gaps(softmax->references, targets, i, unit);
        const Float32Vector terms[4] = {
            log_totals[i] + offset * (float)is_scaled,
            mean + offset,
            variance,
            MOMENTS_AT(softmax, 3, i) * inverse - mean * (3 * variance + mean * mean),
        };
#pragma GCC unroll 4
        for (int order = 0; order < 4; order++)
            *(Float32Vector *)(totals[order] + i * FLOAT_WIDTH % (2 * LANES)) +=
                ((const Float32Vector *)weights)[i] * terms[order];
    }
    LogLoss loss = {0};
    for (int lane = 0; lane < 2 * LANES; lane++)
        for (int order = 0; order < 4; order++)
            loss.derivatives[order] += totals[order][lane];
    return loss;
}
