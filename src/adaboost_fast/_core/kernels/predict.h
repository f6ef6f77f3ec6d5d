/* Kernels that evaluate a fitted ensemble on a tile of rows. */
#ifndef ADABOOST_FAST_PREDICT_H
#define ADABOOST_FAST_PREDICT_H

#include "common.h"

enum {
    MAX_SMALL_TREE_SPLITS = 16, /* up to this many splits, every one is evaluated */
    MIN_PREFETCH_SPLITS = 512,  /* a tree with more splits has its nodes prefetched */
    MAX_KEY_ROW_COUNT = 128,    /* so that 50 columns of keys fit the L1 cache */
    KEY_TOP_DEPTH = 3,          /* the levels of a KeyTree in which every split is evaluated */
    TRANSFORM_ROW_COUNT = 32,   /* that apply_transform converts at once */
    MAX_LOSS_ROW_COUNT = 256,   /* in one call of sum_log_loss */
};

/* The used features of a few rows. */
typedef struct {
    double *values; /* [tile column][stride] */
    int64_t stride;
    int64_t row_count; /* padded to a multiple of LANES */
    int is_single_row; /* before padding */
} Tile;

/* The sum of all stumps that have one split, in one output. */
typedef struct {
    double threshold;
    double increment; /* added to the rows that go right */
    int32_t tile_column, missing_go_to_left;
} MergedStump;

/* A tree lists its nodes in breadth-first order. In a leaf, `threshold` is the payload,
 * `tile_column` holds -inf and `left` is the leaf itself, so traversal stays there. */
typedef struct {
    union {
        double threshold;
        struct {
            int32_t bitset_offset, category_count;
        };
    };
    uint32_t tile_column : 29, missing_go_to_left : 1, is_categorical : 1;
    uint32_t has_internal_child : 1;
    uint32_t left; /* an index within the tree; the right child is left + 1 */
} PredictorNode;

/* A split for a KeyTile. A leaf's threshold is UINT32_MAX, so that its rows go left. */
typedef struct {
    uint32_t threshold;
    uint16_t left;
    uint16_t key_offset; /* of its column, in pairs of keys, which x86 can scale for free */
} KeyNode;

/* Its first `complete_depth` levels are in heap order: the root is node 1, and the children of
 * node i are 2i and 2i + 1. A leaf in those levels is repeated as its own children. */
typedef struct {
    const KeyNode *nodes[2];       /* for a tile without missing values, and with them */
    const double *payloads;        /* per node; NULL if the tree has no such form */
    int32_t depth, complete_depth; /* both at least KEY_TOP_DEPTH */
} KeyTree;

/* A Tile as unsigned integers that compare as its values do after a cast to float32. A missing
 * value is UINT32_MAX. If there is one, the columns are followed by a copy with 0. */
typedef struct {
    uint32_t *keys; /* [column][stride] */
    int64_t stride;
    int64_t row_count; /* as in the Tile, and at most MAX_KEY_ROW_COUNT */
    int has_missing_values;
} KeyTile;

/* See OutputTransform in _output_transform.pyx. */
typedef struct {
    enum { RAW_PREDICTIONS, CLASS_INDICES, DECISIONS, PROBABILITIES } kind;
    int32_t output_count, column_count;
    double other_class_penalty, logit_scale;
} TransformParameters;

/* Per row: moments[j] sums gap^j exp(gap) over the classes, where a gap is the scale times
 * a raw prediction's difference from the row's reference. */
typedef struct {
    double references[MAX_LOSS_ROW_COUNT]; /* the highest, when the moments were computed */
    float moments[4][MAX_LOSS_ROW_COUNT];
} SoftmaxMoments;

/* A weighted sum of log losses, and its derivatives by the scale of the logits. */
typedef struct {
    double derivatives[4]; /* from order 0 */
} LogLoss;

typedef struct {
    /* predict/trees.h */
    void (*add_stumps)(const MergedStump *, int64_t count, const Tile *, double *raw);
    void (*evaluate_tree)(const PredictorNode *, int32_t split_count, const uint32_t *bitsets,
                          const Tile *, double *scratch, double *payloads);
    void (*find_median_ranks)(const double *ranks, const double *estimator_weights,
                              int64_t tree_count, double rank_count, const Tile *,
                              double *medians);

    /* predict/key_trees.h */
    int (*write_keys)(const Tile *, int64_t column_count, const KeyTile *);
    void (*evaluate_key_tree)(const KeyTree *, const KeyTile *, int accumulates,
                              double *payloads);

    /* predict/output_transform.h */
    void (*apply_transform)(const TransformParameters *, const double *raw, int64_t stride,
                            int64_t count, double weight_sum, double *scratch, void *out);
    double (*sum_correct_weight)(const double *raw, int64_t output_count, const Tile *,
                                 const double *labels, const double *weights);

    /* predict/log_loss.h */
    void (*compute_softmax_moments)(const double *raw, int64_t output_count, int64_t stride,
                                    const double *targets, int64_t row_count, double unit,
                                    int is_scaled, SoftmaxMoments *);
    int (*update_softmax_moments)(const double *old_raw, const double *new_raw,
                                  int64_t row_count, double scale, SoftmaxMoments *);
    LogLoss (*sum_log_loss)(const SoftmaxMoments *, const double *targets, const float *weights,
                            int64_t row_count, double unit, int is_scaled);
} PredictKernels;

/* The key of a value that is not NaN. */
static inline uint32_t make_key(float value)
{
    int32_t bits;
    value += 0.0f; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (bits >> 31 | INT32_MIN);
}

#endif
