/* Constants that all kernel domains share. */
#ifndef ADABOOST_FAST_COMMON_H
#define ADABOOST_FAST_COMMON_H

#include <stdint.h>
#include <string.h>

enum {
    LANES = 8,           /* 64-bit values per cache line, and features per group */
    MAX_BIN_COUNT = 255, /* excludes bin 0, for missing values; a bin index fits a byte */
};

#endif
