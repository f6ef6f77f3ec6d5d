/* The inner loops, as one table of functions per instruction set.
 *
 * kernel_table.c is compiled once per instruction set. Histograms are integers, and each
 * vector lane runs the same sequence of IEEE operations, so all variants return the same
 * bits. No kernel allocates, fails or calls Python. */
#ifndef ADABOOST_FAST_KERNEL_TABLE_H
#define ADABOOST_FAST_KERNEL_TABLE_H

#include "data.h"
#include "histogram.h"
#include "predict.h"
#include "samples.h"
#include "split.h"

typedef struct {
    const char *name;
    DataKernels data;
    SampleKernels samples;
    HistogramKernels histogram;
    SplitKernels split;
    PredictKernels predict;
} KernelTable;

/* Lists the variants that this processor supports, slowest first. Returns their count. */
int list_supported_kernels(const KernelTable *tables[3]);

#endif
