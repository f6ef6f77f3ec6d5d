/* Atomics, prefetching and the clock, for the Cython modules. */
#ifndef ADABOOST_FAST_PLATFORM_H
#define ADABOOST_FAST_PLATFORM_H

#include <stdint.h>
#include <time.h>

#define fetch_add_relaxed(counter, step) __atomic_fetch_add(counter, step, __ATOMIC_RELAXED)
#define load_relaxed(flag) __atomic_load_n(flag, __ATOMIC_RELAXED)
#define exchange_atomically(flag, value) __atomic_exchange_n(flag, value, __ATOMIC_ACQ_REL)
#define prefetch_for_read(address) __builtin_prefetch(address)
#define prefetch_for_later(address) __builtin_prefetch(address, 0, 2) /* into L2 */
#define prefetch_for_write(address) __builtin_prefetch(address, 1)

static inline double load_double_relaxed(double *address)
{
    double value;
    __atomic_load(address, &value, __ATOMIC_RELAXED);
    return value;
}

/* Without a compare-and-swap: of two concurrent calls, either value may remain. */
static inline void store_max_relaxed(double *address, double value)
{
    if (load_double_relaxed(address) < value)
        __atomic_store(address, &value, __ATOMIC_RELAXED);
}

static inline double get_monotonic_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

#endif
