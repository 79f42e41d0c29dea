/* Growing text, and names. */
#ifndef ASH_BASE_TEXT_H
#define ASH_BASE_TEXT_H

#include <ashlar/layout.h>

/* All zeros is empty. After a failure, additions do nothing; the owner frees `data`. */
struct ashlar_text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
};

/* Fails if memory ran out at any point. */
ashlar_status ash_text_status(const ashlar_text *text);

/* A `$name` in a template, and what it stands for. */
typedef struct ash_term {
    const char *name;
    const char *value;
} ash_term;

/* The terms end with a NULL name. */
const ash_term *ash_term_find(const ash_term *terms, const char *name, size_t length);

/* Appends a template with each `$name` or `${name}` replaced. `$a_b` is the term `a` and then
 * "_b", unless there is a term `a_b`. */
void ash_text_expand(ashlar_text *text, const char *template, const ash_term *terms);

/* Refuses what is no C identifier of at most ASHLAR_MAX_NAME bytes. `what` is as in "a field". */
ashlar_status ash_check_identifier(const char *name, const char *what);

bool ash_is_identifier_char(char c);

#endif
