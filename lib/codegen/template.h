/* Filling in .cl templates, which is the one way that device code is written.
 *
 * Beyond `$term`, a template has `#if $term` or `#if !$term`, `#else` and `#endif`, which are
 * settled here so that the generated text holds only what applies. A line with `$i` in it is
 * written once for each axis. Lines that begin with `//` are left out.
 */
#ifndef ASH_CODEGEN_TEMPLATE_H
#define ASH_CODEGEN_TEMPLATE_H

#include "lib/base/text.h"

#define ASH_MAX_TERMS 160

/* What `$function` stands for. */
#define ASH_DEVICE_FUNCTION "static inline __attribute__((always_inline))"

/* All zeros is empty. */
typedef struct ash_template {
    int rank;
    int count;
    ashlar_text values[ASH_MAX_TERMS];
    const char *names[ASH_MAX_TERMS];
    bool by_axis[ASH_MAX_TERMS];
} ash_template;

/* Adds an empty term, which counts as false, and gives its text to write to. */
ashlar_text *ash_template_term(ash_template *template, const char *name);

void ash_template_set(ash_template *template, const char *name, const char *value);
void ash_template_flag(ash_template *template, const char *name, bool value);
void ash_template_number(ash_template *template, const char *name, int64_t value);

/* A number that counts as false if it is 0. */
void ash_template_count(ash_template *template, const char *name, int64_t value);

/* A number for each axis. A line with `$i` gets that axis's, and another all, with commas. */
void ash_template_axes(ash_template *template, const char *name, const int64_t *values);

/* A term that has `pattern` once for each `$i` below `count`, filled in with the earlier terms. */
void ash_template_join(ash_template *template, const char *name, const char *pattern,
                       const char *separator, int count);

/* The same for each axis, with commas between. */
void ash_template_list(ash_template *template, const char *name, const char *pattern);

void ash_template_emit(const ash_template *template, const char *source, ashlar_text *text);

/* Drops all but the first `count` terms, so that a part can be written again with others. */
void ash_template_keep(ash_template *template, int count);

void ash_template_clear(ash_template *template);

#endif
