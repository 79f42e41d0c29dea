/* An array of the launches being tuned. */
#ifndef ASH_TUNE_SUBJECT_H
#define ASH_TUNE_SUBJECT_H

#include <ashlar/tune.h>

/* One of the user's arrays. */
typedef struct ash_subject {
    ashlar_array *given;
    ashlar_array_info info;
    const char *name; /* of its first binding */
    bool fixed;
    bool written;
    bool crossed;            /* a launch may walk across its rows, as a transpose does */
    bool replaced;           /* a round begins by setting all of it */
    const char *spec;        /* what it is staged in; NULL if it is not */
    ashlar_array *copy;      /* NULL where the launches read `given` itself */
    uint64_t storage_bytes;  /* as staged */
    double convert_s;        /* from `given` to that */
    ashlar_array *reference; /* what the baseline wrote */
    ashlar_kernel *compare;
} ash_subject;

#endif
