/* What a kernel's text suggests of how it touches its arrays. Speed may rest on a hint, and so may
 * an early refusal, but a result never does. */
#ifndef ASH_SOURCE_HINTS_H
#define ASH_SOURCE_HINTS_H

#include <ashlar/base.h>

/* The furthest offset from the walk's cell that counts as a constant one. */
#define ASH_MAX_HINTED_OFFSET 64

/* One axis of an array. */
typedef struct ash_axis_hints {
    int follows; /* the walk's axis that its coordinates come from, or -1 */
    bool varies; /* some are not that of the walk's cell plus a constant, once loops are unrolled */
    int below;   /* the furthest of those constants */
    int above;
    uint32_t spans; /* a bit for each of the walk's axes whose every coordinate must lie in it */
} ash_axis_hints;

typedef struct ash_array_hints {
    /* These are set by any use in the kernel or in a function that it reaches. */
    uint32_t ranks; /* a bit for each number of coordinates that a macro is given */
    bool reads;     /* a_GET, a_READ, a_NEAR or a_SAMPLE */
    bool anywhere;  /* one that follows the boundary mode */
    bool sets;
    bool writes;    /* a_SET, a_COMBINE, a_PTR, or a field or item that is not plainly just read */
    bool addressed; /* a_PTR, or a macro for a field or an item */
    bool passed;    /* a_PASS */
    bool uses_near;
    bool uses_run;
    bool samples;

    /* These come from following one cell through the body. */
    int taps;          /* its accesses */
    bool hidden;       /* code that was not followed may touch it */
    bool away;         /* it may be touched at another cell than the walk's */
    bool strays;       /* it is seen to be written there */
    bool outside;      /* it is touched outside a_FOREACH, of which `axes` say nothing */
    bool always_set;   /* no way through the body leaves out a_SET */
    bool reckoned;     /* ...but that, or the cell that is set, rests on the trace's arithmetic */
    uint32_t diagonal; /* a bit for each axis along which an access is offset, as along another */
    ash_axis_hints axes[ASHLAR_MAX_RANK];
} ash_array_hints;

/* The kernel as a whole. */
typedef struct ash_body_hints {
    bool has_loops;        /* of any kind */
    bool has_alternatives; /* under an #if that only the compiler can decide */
    bool has_jumps;        /* a goto, return, break or continue in the kernel function */
    bool returns;          /* its text has ASH_RETURN_FROM_BODY */
    bool rolled;           /* some stay loops */
    bool has_open_loops;   /* some do not plainly count up or down to a bound */
    bool has_effects;      /* it prints, or knows of work-items or of memory that is no array's */
    bool has_tables;       /* it may index something that is no array of Ashlar's */
    bool may_skip_walk;    /* a_FOREACH is within another statement, or follows a jump */
    size_t tokens;         /* that one cell runs through, with a rolled loop counted once */
} ash_body_hints;

#endif
