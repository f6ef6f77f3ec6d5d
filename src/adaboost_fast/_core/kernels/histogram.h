/* Kernels that build histograms.
 *
 * A histogram is int64[channel][offset]. In classification, channel k holds the weight of
 * class k. In regression, two channels hold the positive and the negative residuals from a
 * center. A last channel counts samples, if the criterion or min_samples_leaf needs it. */
#ifndef ADABOOST_FAST_HISTOGRAM_H
#define ADABOOST_FAST_HISTOGRAM_H

#include "samples.h"

enum { POSITIVE_RESIDUAL, NEGATIVE_RESIDUAL };

/* A node of up to this many rows may compact its bins: see add_compact. */
enum { MAX_COMPACT_ROW_COUNT = 96 };

/* Constant during a fit. */
typedef struct {
    int64_t channel_stride;
    int32_t channel_count;
    int32_t count_channel; /* the number of other channels, so also the last one's index */
    int32_t has_count_channel;
} HistogramShape;

/* The channels that one node uses: its classes or both residuals, then any count. */
typedef struct {
    int32_t count;
    int32_t weight_count; /* excludes the count channel */
    int32_t *channels;    /* their indices in the histogram */
    int32_t *positions;   /* the inverse of `channels` */
} ActiveChannels;

/* Converts the rows of one node to HistogramUpdate. */
typedef struct {
    SampleArrays samples;
    double *multipliers; /* per class: from a weight, or a residual, to an integer */
    double center;       /* of the residuals */
} Quantizer;

typedef struct {
    const HistogramUpdate *updates;
    int64_t count;
    int64_t count_sign; /* 1 to add the rows to the count channel, -1 to remove them, or 0 */
    const uint32_t *sample_counts; /* as in SampleArrays */
} UpdateList;

/* Up to LANES features with interleaved histograms: bin b of lane l is at
 * histogram_offset + b * LANES + l. */
typedef struct {
    int64_t histogram_offset;
    int32_t lane_count;
    int32_t bin_count; /* the maximum over its features, excluding bin 0 */
    int32_t has_missing_values, has_numeric_features, has_categorical_features, can_compact;
    const uint8_t *interior_masks; /* per bin: bit l is set if lane l has several values */
    const uint8_t *bin_indices;    /* LANES per row; NULL if the group is sparse */
    int64_t row_stride;
    const uint16_t *bin_indices_uint16; /* instead, for one feature of many categories */
    int64_t default_bins[LANES];        /* the bin whose rows are not stored; 0 if dense */
} FeatureGroup;

/* In CSR form, the histogram offsets that each row has among sparse features. */
typedef struct {
    const int64_t *row_starts;
    const uint32_t *offsets;
} SparseBins;

/* Implemented in histogram/. */
typedef struct {
    void (*list_updates)(const Quantizer *, const HistogramShape *, const uint32_t *rows,
                         int64_t count, int64_t sign, HistogramUpdate *, int is_shared,
                         int64_t *totals);
    void (*add_dense)(const HistogramShape *, const UpdateList *, const FeatureGroup *,
                      int64_t group_count, int64_t *histogram);
    void (*add_feature)(const HistogramShape *, const UpdateList *, const uint8_t *bin_indices,
                        int64_t *histogram);
    void (*add_compact)(const HistogramShape *, const UpdateList *, const FeatureGroup *,
                        const uint8_t *bin_indices, int64_t *histogram, uint8_t *original_bins,
                        uint8_t *interior_masks);
    void (*add_sparse)(const HistogramShape *, const UpdateList *, const SparseBins *,
                       int64_t *histogram);
    void (*fill_default_bins)(const HistogramShape *, const ActiveChannels *,
                              const FeatureGroup *, const int64_t *totals, int64_t *histogram);
    void (*subtract_histograms)(const int64_t *parent, const int64_t *sibling, int64_t count,
                                int64_t *difference);
    void (*add_histogram)(const int64_t *addend, int64_t count, int64_t *sums);
} HistogramKernels;

#endif
