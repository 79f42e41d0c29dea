/* The parameters of a built-in layout's spec, as in "8x8x32,halo=2". */
#ifndef ASH_LAYOUTS_OPTIONS_H
#define ASH_LAYOUTS_OPTIONS_H

#include <ashlar/base.h>

/* The largest number in a spec. */
#define ASH_MAX_OPTION_NUMBER (1 << 24)

/* One of the parts between commas. The key "edges" stands for a first part that has no key. */
typedef struct ash_option {
    const char *key;
    const char *value; /* NULL if it was not given; else not terminated */
    int length;
} ash_option;

/* Numbers with an `x` between them. */
typedef struct ash_numbers {
    int count;
    int64_t item[ASHLAR_MAX_RANK];
} ash_numbers;

/* Finds the values of `options`, and refuses any other part. */
ashlar_status ash_options_read(const char *parameters, ash_option *options, int count);

bool ash_option_is(const ash_option *option, const char *word);

/* Leaves `numbers` as it is if the option was not given. */
ashlar_status ash_option_numbers(const ash_option *option, int least, ash_numbers *numbers);

/* Repeats a lone number for every axis, and refuses a list of another length. */
ashlar_status ash_numbers_fit(ash_numbers *numbers, const char *key, int rank);

#endif
