/* Passes over all sample weights. */

/* Non-negative doubles compare as their bits do, and compilers vectorize the maximum of
 * integers. */
typedef union {
    double value;
    int64_t bits;
} FloatBits;
INLINE int64_t float_to_bits(double value) { return (FloatBits){.value = value}.bits; }
INLINE double float_from_bits(int64_t bits) { return (FloatBits){.bits = bits}.value; }

/* Multiplies `weights` by `factor`. Returns their quantized sum, and writes their minimum. */
static int64_t scale_weights(double *weights, int64_t count, double factor, double *min_weight)
{
    Int64Vector totals = {0};
    Float64Vector minima = broadcast(INFINITY);
    int64_t total = 0, i = 0;
    for (; i + VECTOR_WIDTH <= count; i += VECTOR_WIDTH) {
        const Float64Vector scaled = VECTOR_AT(weights, i) *= factor;
        totals += quantize_weights(scaled);
        minima = vector_min(minima, scaled);
    }
    for (; i < count; i++) {
        total += quantize_weight(weights[i] *= factor);
        minima = vector_min(minima, broadcast(weights[i]));
    }
    *min_weight = INFINITY;
    for (int lane = 0; lane < VECTOR_WIDTH; lane++) {
        total += totals[lane];
        *min_weight = minima[lane] < *min_weight ? minima[lane] : *min_weight;
    }
    return total;
}

/* Replaces predictions by half their absolute residuals, which cannot overflow, and returns
 * the maximum. */
static double compute_residuals(double *restrict predictions, const double *restrict targets,
                                int64_t count)
{
    int64_t max_bits = 0;
    for (int64_t i = 0; i < count; i++) {
        predictions[i] = fabs(0.5 * targets[i] - 0.5 * predictions[i]);
        const int64_t bits = float_to_bits(predictions[i]);
        max_bits = bits > max_bits ? bits : max_bits;
    }
    return float_from_bits(max_bits);
}

/* Replaces residuals by AdaBoost.R2's losses, and returns their weighted sum. The arrays of
 * this function and the next are padded to a multiple of LANES. */
static double compute_weighted_loss(double *residuals, const double *weights, int64_t count,
                                    double max_residual, RegressionLoss kind)
{
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH) {
        Float64Vector loss = VECTOR_AT(residuals, i) / max_residual;
        if (kind == SQUARE_LOSS)
            loss *= loss;
        if (kind == EXPONENTIAL_LOSS)
            loss = 1 - vector_exp(-loss);
        VECTOR_AT(residuals, i) = loss;
    }
    return sum_products(residuals, weights, count);
}

/* weights *= exp((losses - max_loss) * rate). Returns their sum. */
static double multiply_by_exp(double *weights, const double *losses, int64_t count,
                              double max_loss, double rate)
{
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH)
        VECTOR_AT(weights, i) *= vector_exp((VECTOR_AT(losses, i) - max_loss) * rate);
    return sum_products(weights, NULL, count);
}
