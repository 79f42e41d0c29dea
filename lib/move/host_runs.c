/* The inner loops of a copy on the host: the same runs of bytes, in each row of a block. */
#include "lib/move/host_runs.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#define STREAM_WORD(to, word) _mm_stream_si64((long long *)(void *)(to), word)
#define END_STREAMS() _mm_sfence()
#else
#define STREAM_WORD(to, word) memcpy(to, &(word), sizeof(word))
#define END_STREAMS() (void)0
#endif

#define WORD_BYTES sizeof(long long)
#define MIN_STREAMED_ROW_BYTES 512
#define INLINE static inline __attribute__((always_inline))

void ash_runs_settle(ash_runs *runs, bool large)
{
    const ash_byte_run *items = runs->items;
    size_t bytes = runs->even_bytes = items[runs->count > 2].bytes;
    runs->first_even = runs->end_even = items[0].bytes != bytes;
    while (runs->end_even < runs->count && items[runs->end_even].bytes == bytes)
        runs->end_even++;
    /* Only whole lines stream well, and the C library has its own way with long runs. */
    runs->streams =
        large && runs->group >= runs->count && bytes % WORD_BYTES == 0 && bytes <= ASH_LINE_BYTES;
    for (size_t i = 1; i < runs->count; i++)
        runs->streams &=
            items[i].offset_bytes[0] == items[i - 1].offset_bytes[0] + (int64_t)items[i - 1].bytes;
    runs->streams &= runs->count * bytes >= MIN_STREAMED_ROW_BYTES;
}

static int compare_offsets(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

void ash_lines_find(ash_lines *lines, const ash_runs *runs, const ash_rows *rows, int side,
                    const char *origin)
{
    lines->count = 0;
    for (size_t row = 0; row < rows->count; row++)
        for (const ash_byte_run *run = runs->items; run < runs->items + runs->count; run++) {
            uintptr_t start =
                (uintptr_t)((side ? rows->from[row] : rows->to[row]) + run->offset_bytes[side]);
            for (uintptr_t line = (uintptr_t)ash_round_up(start, ASH_LINE_BYTES);
                 line < start + run->bytes && lines->count < ASH_COUNT(lines->offset_bytes);
                 line += ASH_LINE_BYTES)
                lines->offset_bytes[lines->count++] = (int64_t)(line - (uintptr_t)origin);
        }
    qsort(lines->offset_bytes, lines->count, sizeof *lines->offset_bytes, compare_offsets);
}

INLINE void copy_run(char *to, const char *from, const ash_byte_run *run, size_t bytes,
                     bool streams)
{
    to += run->offset_bytes[0];
    from += run->offset_bytes[1];
    if (!streams) {
        memcpy(to, from, bytes);
        return;
    }
#pragma GCC unroll 8
    for (size_t done = 0; done < bytes; done += WORD_BYTES) {
        long long word = 0;
        memcpy(&word, from + done, sizeof word);
        STREAM_WORD(to + done, word);
    }
}

/* With a constant for `bytes`, the compiler needs no call for each run. It asks for one line of the
 * next block for each line's worth that it copies, so that memory is kept busy. */
INLINE void copy_even(const ash_runs *runs, const ash_rows *rows, const ash_lines *next,
                      size_t bytes, bool streams)
{
    const ptrdiff_t line_runs = (ptrdiff_t)ASH_MAX(ASH_LINE_BYTES / bytes, 1);
    const int64_t *line = next->offset_bytes, *last_line = line + next->count;
    const uintptr_t origin = next->origin;
    for (size_t first = runs->first_even; first < runs->end_even; first += runs->group) {
        const ash_byte_run *end = runs->items + ASH_MIN(first + runs->group, runs->end_even);
        for (size_t row = 0; row < rows->count; row++) {
            char *to = rows->to[row];
            const char *from = rows->from[row];
            const ash_byte_run *run = runs->items + first;
            for (; line < last_line && end - run >= line_runs; run += line_runs) {
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the memory */
                __builtin_prefetch((const void *)(origin + (uintptr_t)*line++));
#pragma GCC unroll 8
                for (ptrdiff_t i = 0; i < line_runs; i++)
                    copy_run(to, from, run + i, bytes, streams);
            }
            for (; run < end; run++)
                copy_run(to, from, run, bytes, streams);
        }
    }
}

INLINE void copy_words(const ash_runs *runs, const ash_rows *rows, const ash_lines *next,
                       size_t bytes)
{
    if (runs->streams) {
        copy_even(runs, rows, next, bytes, true);
        END_STREAMS();
    } else {
        copy_even(runs, rows, next, bytes, false);
    }
}

static void copy_uneven(const ash_runs *runs, const ash_rows *rows, size_t first, size_t end)
{
    for (size_t row = 0; row < rows->count && first < end; row++)
        for (const ash_byte_run *run = runs->items + first; run < runs->items + end; run++)
            copy_run(rows->to[row], rows->from[row], run, run->bytes, false);
}

void ash_runs_copy(const ash_runs *runs, const ash_rows *rows, const ash_lines *next)
{
    size_t bytes = runs->even_bytes;
    copy_uneven(runs, rows, 0, runs->first_even);
    if (bytes == 1)
        copy_even(runs, rows, next, 1, false);
    else if (bytes == 2)
        copy_even(runs, rows, next, 2, false);
    else if (bytes == 4)
        copy_even(runs, rows, next, 4, false);
    else if (bytes == 8)
        copy_words(runs, rows, next, 8);
    else if (bytes == 16)
        copy_words(runs, rows, next, 16);
    else if (bytes == 32)
        copy_words(runs, rows, next, 32);
    else if (bytes == 64)
        copy_words(runs, rows, next, 64);
    else
        copy_even(runs, rows, next, bytes, false);
    copy_uneven(runs, rows, runs->end_even, runs->count);
}
