/* One variant of every kernel. meson.build sets VARIANT and the instruction set. */
#include <stdlib.h>

#include "kernel_table.h"
#include "simd.h"
#include "simd_narrow.h"

#include "samples/rows.h"
#include "samples/reweighting.h"

#include "data/keys.h"
#include "data/reading.h"

#include "histogram/accumulation.h"
#include "histogram/dense.h"

#include "split/criteria.h"
#include "split/screening.h"
#include "split/boundaries.h"
#include "split/ranges.h"

#include "predict/key_trees.h"
#include "predict/log_loss.h"
#include "predict/output_transform.h"
#include "predict/trees.h"

#define CONCATENATE(a, b) a##b
#define TABLE_NAME(variant) CONCATENATE(variant, _kernels)
#define STRINGIFY(text) #text
#define VARIANT_NAME(variant) STRINGIFY(variant)

const KernelTable TABLE_NAME(VARIANT) = {
    .name = VARIANT_NAME(VARIANT),

    .data.load_tile = load_tile,
    .data.has_infinity = has_infinity,
    .data.cast_to_float32 = cast_to_float32,
    .data.interleave_bins = interleave_bins,
    .data.pack_keys = pack_keys,
    .data.sort_by_radix = sort_by_radix,
    .data.unpack_keys = unpack_keys,

    .samples.compare_bins = compare_bins,
    .samples.gather_bytes = gather_bytes,
    .samples.set_row_bits = set_row_bits,
    .samples.partition_rows = partition_rows,
    .samples.list_matches = list_matches,
    .samples.draw_rows = draw_rows,
    .samples.compute_moments = compute_moments,
    .samples.sum_at_rows = sum_at_rows,
    .samples.sum_squares_at_rows = sum_squares_at_rows,
    .samples.sum_products = sum_products,
    .samples.scale_weights = scale_weights,
    .samples.compute_residuals = compute_residuals,
    .samples.compute_weighted_loss = compute_weighted_loss,
    .samples.multiply_by_exp = multiply_by_exp,

    .histogram.list_updates = list_updates,
    .histogram.add_dense = add_dense,
    .histogram.add_feature = add_feature,
    .histogram.add_compact = add_compact,
    .histogram.add_sparse = add_sparse,
    .histogram.fill_default_bins = fill_default_bins,
    .histogram.add_histogram = add_histogram,
    .histogram.subtract_histograms = subtract_histograms,

    .split.evaluate_boundaries = evaluate_boundaries,
    .split.can_sparse_group_improve = can_sparse_group_improve,
    .split.scan_bin = scan_bin,
    .split.scan_categories = scan_categories,

    .predict.add_stumps = add_stumps,
    .predict.evaluate_tree = evaluate_tree,
    .predict.find_median_ranks = find_median_ranks,
    .predict.write_keys = write_keys,
    .predict.evaluate_key_tree = evaluate_key_tree,
    .predict.apply_transform = apply_transform,
    .predict.sum_correct_weight = sum_correct_weight,
    .predict.compute_softmax_moments = compute_softmax_moments,
    .predict.update_softmax_moments = update_softmax_moments,
    .predict.sum_log_loss = sum_log_loss,
};
