/* A kernel argument that is a struct of integers, all of one width. */
#ifndef ASH_CODEGEN_WORDS_H
#define ASH_CODEGEN_WORDS_H

#include <ashlar/layout.h>

#define ASH_MAX_WORDS (8 * ASHLAR_MAX_RANK + ASHLAR_MAX_LAYOUT_VALUES)

typedef struct ash_words {
    bool wide;
    size_t count;
    union {
        uint32_t narrow[ASH_MAX_WORDS];
        uint64_t wide[ASH_MAX_WORDS];
    } data;
} ash_words;

static inline void ash_words_init(ash_words *words, bool wide)
{
    words->wide = wide;
    words->count = 0;
}

static inline void ash_words_add(ash_words *words, int64_t value)
{
    if (words->wide)
        words->data.wide[words->count++] = (uint64_t)value;
    else
        words->data.narrow[words->count++] = (uint32_t)value;
}

static inline void ash_words_add_all(ash_words *words, const int64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        ash_words_add(words, values[i]);
}

static inline size_t ash_words_bytes(const ash_words *words)
{
    return words->count * (words->wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

#endif
