/* Filling in the .cl templates of this folder.
 *
 * Beyond `$term`, a template has `#if $term` or `#if !$term`, `#else` and `#endif`, which are
 * settled here so that the generated text holds only what applies. A line with `$i` in it is
 * written once for each axis. Lines that begin with `//` are left out.
 */
#ifndef ASH_CODEGEN_TEMPLATE_H
#define ASH_CODEGEN_TEMPLATE_H

#include "lib/base/text.h"

#define ASH_MAX_TERMS 96

/* What `$function` stands for. */
#define ASH_DEVICE_FUNCTION "static inline __attribute__((always_inline))"

/* All zeros is empty. */
typedef struct ash_template {
    int rank;
    int count;
    ashlar_text values[ASH_MAX_TERMS];
    const char *names[ASH_MAX_TERMS];
} ash_template;

/* Adds an empty term, which counts as false, and gives its text to write to. */
ashlar_text *ash_template_term(ash_template *template, const char *name);

void ash_template_set(ash_template *template, const char *name, const char *value);
void ash_template_flag(ash_template *template, const char *name, bool value);
void ash_template_number(ash_template *template, const char *name, int64_t value);

/* A term that has `pattern` for each axis, as ash_text_repeat() writes it, with commas between. */
void ash_template_list(ash_template *template, const char *name, const char *pattern);

void ash_template_emit(const ash_template *template, const char *source, ashlar_text *text);
void ash_template_clear(ash_template *template);

#endif
