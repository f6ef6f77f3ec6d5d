/* Kernels that pass over training rows: partitioning, sampling and reweighting. */
#ifndef ADABOOST_FAST_SAMPLES_H
#define ADABOOST_FAST_SAMPLES_H

#include "common.h"

typedef enum { LINEAR_LOSS, SQUARE_LOSS, EXPONENTIAL_LOSS } RegressionLoss;
typedef enum { RIGHT, LEFT, COMPARE_VALUE } Direction;

/* The directions of a numeric split's bins. Those after `last_undecided_bin` go right. */
typedef struct {
    uint8_t last_left_bin, last_undecided_bin, missing_direction;
} BinRule;

/* The per-row arrays that a tree is fitted to. Rows are sorted by label. */
typedef struct {
    const double *weights;         /* before the class's scale; NULL in regression */
    const uint16_t *labels;        /* NULL in regression */
    const int64_t *class_starts;   /* the first row of each class; NULL in regression */
    const double *targets;         /* NULL in classification */
    const uint32_t *sample_counts; /* times drawn; NULL without a bootstrap */
    double access_cost_ns;         /* see estimate_access_cost_ns */
} SampleArrays;

/* What one row adds to its bin in the histogram of every feature. */
typedef struct {
    uint32_t row;
    uint32_t channel;
    int64_t value;
} HistogramUpdate;

/* An array of HistogramUpdate has this many spare items, which prefetching reads. */
enum { UPDATE_PADDING = 32 };

/* Cumulative weights, in cache lines of LANES rows. A uniform variate u selects the first
 * row whose cumulative weight exceeds u * total. */
typedef struct {
    int64_t line_count;
    double total;          /* 1, up to rounding */
    double *cumulative;    /* infinite from the last row on */
    double *line_ends;     /* the last value of each line, then LANES infinities */
    uint32_t *guide_table; /* [i]: the number of lines that end below i / line_count */
} CumulativeDistribution;

/* Sums of (target - origin) over rows, weighted by their sample counts. */
typedef struct {
    int64_t sample_count;
    double sum, sum_of_squares;
} Moments;

/* Implemented in samples/rows.h and samples/reweighting.h. */
typedef struct {
    void (*compare_bins)(BinRule, const uint8_t *bins, int64_t count, uint8_t *directions);
    void (*gather_bytes)(const uint8_t *bytes, const uint32_t *rows, int64_t count,
                         uint8_t *out);
    void (*set_row_bits)(const uint32_t *rows, int64_t count, uint64_t *words);
    int64_t (*partition_rows)(const uint32_t *rows, int64_t count, const uint8_t *directions,
                              uint32_t *buffer, uint32_t *out);
    int64_t (*list_matches)(const uint8_t *bytes, int64_t start, int64_t end, uint8_t value,
                            uint32_t *indices);
    void (*draw_rows)(const CumulativeDistribution *, const double *uniforms, int64_t count,
                      uint32_t *rows, uint32_t *sample_counts);
    Moments (*compute_moments)(const SampleArrays *, const uint32_t *rows, int64_t count,
                               double origin);
    double (*sum_at_rows)(const double *values, const uint32_t *rows, int64_t count);
    double (*sum_squares_at_rows)(const double *values, const uint32_t *rows, int64_t count);
    double (*sum_products)(const double *values, const double *weights, int64_t count);

    int64_t (*scale_weights)(double *weights, int64_t count, double factor, double *min_weight);
    double (*compute_residuals)(double *predictions, const double *targets, int64_t count);
    double (*compute_weighted_loss)(double *residuals, const double *weights, int64_t count,
                                    double max_residual, RegressionLoss);
    double (*multiply_by_exp)(double *weights, const double *losses, int64_t count,
                              double max_loss, double rate);
} SampleKernels;

/* The time to read the value of one listed row: in a large table, that is a cache miss. */
static inline double estimate_access_cost_ns(int64_t row_count)
{
    return row_count < 1 << 18 ? 0.6 : 3;
}

/* Binary search in `rows`, which is ascending and not empty. */
static inline int64_t count_rows_below(const uint32_t *rows, int64_t count, int64_t limit)
{
    if (rows[count - 1] < limit)
        return count;
    int64_t last = 0;
    for (; count > 1; count -= count / 2)
        last += rows[last + count / 2] < limit ? count / 2 : 0;
    return last + (rows[last] < limit);
}

/* Rounds a weight to an integer of at least 1, so that only an empty bin sums to 0. */
static inline int64_t quantize_weight(double weight)
{
    const int64_t rounded = (int64_t)(weight + 0.5);
    return rounded > 0 ? rounded : 1;
}

#endif
