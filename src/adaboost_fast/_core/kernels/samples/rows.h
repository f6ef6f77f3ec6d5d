/* Passes over a list of rows. */

/* Writes the Direction of each of `bins`. */
static void compare_bins(BinRule rule, const uint8_t *restrict bins, int64_t count,
                         uint8_t *restrict directions)
{
    for (int64_t i = 0; i < count; i++) {
        const uint8_t bin = bins[i], direction = bin <= rule.last_left_bin ? LEFT
                                                 : bin <= rule.last_undecided_bin
                                                     ? COMPARE_VALUE
                                                     : RIGHT;
        directions[i] = bin ? direction : rule.missing_direction;
    }
}

static void gather_bytes(const uint8_t *restrict bytes, const uint32_t *restrict rows,
                         int64_t count, uint8_t *restrict out)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        out[i] = bytes[rows[i]];
}

/* Sets the bits of the ascending `rows`, and may clear the others in the words that they span.
 */
static void set_row_bits(const uint32_t *rows, int64_t count, uint64_t *words)
{
    enum { SPAN = 4096, MIN_ROWS_PER_SPAN = 256 };
    int64_t i = 0;
    /* Where rows are dense, a byte per row takes a third of the instructions. */
    while (VECTOR_WIDTH > 2 && i + MIN_ROWS_PER_SPAN < count &&
           rows[i + MIN_ROWS_PER_SPAN] - rows[i] / 64 * 64 < SPAN) {
        const uint32_t first = rows[i] / 64 * 64;
        const int64_t end =
            i + count_rows_below(rows + i, count - i < SPAN ? count - i : SPAN, first + SPAN);
        uint8_t bytes[SPAN] = {0};
#pragma GCC unroll 8
        for (; i < end; i++)
            bytes[rows[i] - first] = 1;
        for (uint32_t row = first; row <= rows[end - 1]; row += 64)
            words[row / 64] = match_bytes(bytes + (row - first), 64, 1);
    }
    uint64_t word = 0; /* stays in a register, as reloading it would be slower */
    for (uint32_t previous = 0; i < count; previous = rows[i++]) {
        word &= -(uint64_t)((rows[i] ^ previous) < 64);
        words[rows[i] / 64] = word |= 1ull << rows[i] % 64;
    }
}

/* A stable partition of `rows` into `out`, which may be `rows`: those whose direction is LEFT
 * come first. Returns their count. `buffer` has `count` items. */
static int64_t partition_rows(const uint32_t *rows, int64_t count, const uint8_t *directions,
                              uint32_t *buffer, uint32_t *out)
{
    int64_t left_count = 0, i = 0;
#if VECTOR_WIDTH == 8
    for (; i + 16 <= count; i += 16) {
        const __m512i batch = _mm512_loadu_si512(rows + i);
        const __m128i batch_directions = _mm_loadu_si128((const __m128i *)(directions + i));
        const __mmask16 left = _mm_test_epi8_mask(batch_directions, batch_directions);
        _mm512_storeu_si512(out + left_count, _mm512_maskz_compress_epi32(left, batch));
        _mm512_storeu_si512(buffer + i - left_count, _mm512_maskz_compress_epi32(~left, batch));
        left_count += __builtin_popcount(left);
    }
#elif VECTOR_WIDTH == 4
    for (; i + 64 <= count; i += 64) {
        const uint64_t left_bits = match_bytes(directions + i, 64, LEFT);
#pragma GCC unroll 8
        for (int offset = 0; offset < 64; offset += 8) {
            const __m256i batch = (__m256i) * (const UInt32x8 *)(rows + i + offset);
            const uint8_t left = left_bits >> offset;
            *(UInt32x8 *)(out + left_count) =
                (UInt32x8)_mm256_permutevar8x32_epi32(batch, get_set_bit_indices(left));
            *(UInt32x8 *)(buffer + i + offset - left_count) =
                (UInt32x8)_mm256_permutevar8x32_epi32(batch, get_set_bit_indices(~left));
            left_count += __builtin_popcount(left);
        }
    }
#endif
    for (; i < count; i++) {
        const uint32_t row = rows[i];
        out[left_count] = buffer[i - left_count] = row;
        left_count += directions[i];
    }
    memcpy(out + left_count, buffer, (count - left_count) * sizeof *rows);
    return left_count;
}

/* Counts the indices in [start, end) at which `bytes` equals `value`, and lists them unless
 * `indices` is NULL. */
static int64_t list_matches(const uint8_t *bytes, int64_t start, int64_t end, uint8_t value,
                            uint32_t *indices)
{
    int64_t count = 0;
    for (; start < end; start += 64) {
        const uint64_t bits = match_bytes(bytes + start, end - start, value);
        if (indices && bits)
            list_set_bits(bits, start, indices + count);
        count += __builtin_popcountll(bits);
    }
    return count;
}

INLINE uint32_t count_less_equal(const double *values, double limit)
{
    uint32_t count = 0;
    for (int lane = 0; lane < LANES; lane += VECTOR_WIDTH)
        count += count_set_lanes(vector_less_equal(VECTOR_AT(values, lane), broadcast(limit)));
    return count;
}

/* Writes the row that each uniform variate selects, and increments its sample count. Each
 * step runs on a batch of variates, so that their cache misses overlap. */
static void draw_rows(const CumulativeDistribution *distribution, const double *uniforms,
                      int64_t count, uint32_t *restrict rows, uint32_t *restrict sample_counts)
{
    enum { BATCH_SIZE = 128 };
    const double line_count = distribution->line_count, total = distribution->total;
    for (; count > 0; count -= BATCH_SIZE, uniforms += BATCH_SIZE, rows += BATCH_SIZE) {
        const int size = count < BATCH_SIZE ? count : BATCH_SIZE;
        for (int i = 0; i < size; i++) {
            rows[i] = distribution->guide_table[(int32_t)(uniforms[i] * total * line_count)];
            __builtin_prefetch(distribution->line_ends + rows[i]);
        }
        for (int i = 0; i < size; i++) {
            uint32_t step;
            do {
                step = count_less_equal(distribution->line_ends + rows[i], uniforms[i] * total);
                rows[i] += step;
            } while (step == LANES);
            rows[i] *= LANES;
            __builtin_prefetch(distribution->cumulative + rows[i]);
            __builtin_prefetch(sample_counts + rows[i], 1);
        }
        for (int i = 0; i < size; i++)
            rows[i] +=
                count_less_equal(distribution->cumulative + rows[i], uniforms[i] * total);
        for (int i = 0; i < size; i++)
            sample_counts[rows[i]]++;
    }
}

static Moments compute_moments(const SampleArrays *samples, const uint32_t *rows, int64_t count,
                               double origin)
{
    const double *const targets = samples->targets;
    double counts[LANES] = {0}, totals[LANES] = {0}, squares[LANES] = {0};
    Moments moments = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int offset = 0; offset < LANES; offset += VECTOR_WIDTH) {
            Float64Vector residuals;
            Int64Vector sample_counts;
#pragma GCC unroll 8
            for (int lane = 0; lane < VECTOR_WIDTH; lane++) {
                residuals[lane] = targets[rows[i + offset + lane]];
                sample_counts[lane] = samples->sample_counts[rows[i + offset + lane]];
            }
            residuals -= origin;
            VECTOR_AT(counts, offset) += to_float64(sample_counts);
            VECTOR_AT(totals, offset) += to_float64(sample_counts) * residuals;
            VECTOR_AT(squares, offset) += to_float64(sample_counts) * residuals * residuals;
        }
    for (int lane = 0; i && lane < LANES; lane++) {
        moments.sample_count += counts[lane];
        moments.sum += totals[lane];
        moments.sum_of_squares += squares[lane];
    }
    for (; i < count; i++) {
        const double residual = targets[rows[i]] - origin;
        const uint32_t sample_counts = samples->sample_counts[rows[i]];
        moments.sample_count += sample_counts;
        moments.sum += sample_counts * residual;
        moments.sum_of_squares += sample_counts * residual * residual;
    }
    return moments;
}

INLINE double sum_gathered(int is_squared, const double *values, const uint32_t *rows,
                           int64_t count)
{
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int offset = 0; offset < 4; offset++)
            sums[offset] +=
                values[rows[i + offset]] * (is_squared ? values[rows[i + offset]] : 1);
    for (; i < count; i++)
        sums[0] += values[rows[i]] * (is_squared ? values[rows[i]] : 1);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static double sum_at_rows(const double *values, const uint32_t *rows, int64_t count)
{
    return sum_gathered(0, values, rows, count);
}

static double sum_squares_at_rows(const double *values, const uint32_t *rows, int64_t count)
{
    return sum_gathered(1, values, rows, count);
}

/* Sums values times weights (1 if NULL), in the same order for every instruction set. */
static double sum_products(const double *values, const double *weights, int64_t count)
{
    enum { ACCUMULATOR_COUNT = 2 * LANES };
    double sums[ACCUMULATOR_COUNT] = {0}, total = 0;
    int64_t i = 0;
    for (; i + ACCUMULATOR_COUNT <= count; i += ACCUMULATOR_COUNT)
        for (int offset = 0; offset < ACCUMULATOR_COUNT; offset += VECTOR_WIDTH)
            VECTOR_AT(sums, offset) +=
                VECTOR_AT(values, i + offset) *
                (weights ? VECTOR_AT(weights, i + offset) : broadcast(1));
    for (; i < count; i++)
        total += values[i] * (weights ? weights[i] : 1);
    for (int offset = 0; offset < ACCUMULATOR_COUNT; offset++)
        total += sums[offset];
    return total;
}
