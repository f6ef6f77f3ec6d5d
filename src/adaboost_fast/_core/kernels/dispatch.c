#include "kernel_table.h"

extern const KernelTable baseline_kernels, avx2_kernels, avx512_kernels;

int list_supported_kernels(const KernelTable *tables[3])
{
    int count = 0;
    tables[count++] = &baseline_kernels;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        tables[count++] = &avx2_kernels;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        tables[count++] = &avx512_kernels;
#endif
    return count;
}
