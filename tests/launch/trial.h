/* One trial of routes.cl against the same steps on the host. */
#ifndef ASHLAR_TESTS_LAUNCH_TRIAL_H
#define ASHLAR_TESTS_LAUNCH_TRIAL_H

#include "tests/launch/ways.h"

#define TRIAL_RANK 4

typedef enum view {
    NO_VIEW,
    SHIFTED, /* by whole vectors */
    ASKEW,   /* by odd numbers */
    TRANSPOSED,
    STEPPED, /* backwards along the first axis */
    VIEWS
} view;

typedef enum stencil { STAR, CORNERS, LONG_ROW, STENCILS } stencil;

typedef enum secret {
    NO_SECRET,
    INCLUDED_TAP,
    MISREAD_TAP,  /* and, in one piece, a write beside the cell */
    BROKEN_HINTS, /* they do not compile */
    SECRETS
} secret;

/* One side of a trial. An `indexed` layout has absent bricks. */
typedef struct side {
    const char *layout;
    view view;
} side;

typedef struct trial {
    bool loops; /* it takes a CPU's walk */
    int cells[TRIAL_RANK];
    const char *type; /* a built-in one, or a struct: "pair", "triple" or "octet" */
    ashlar_shape shape;
    side from, to;
    ashlar_boundary boundary;
    stencil stencil;
    way how;
    secret secret;
    bool crossed; /* the input's axes are the launch's, backwards */
    bool boxed;   /* the launch leaves out a rim */
    bool every_pool;
} trial;

void trial_run(const trial *t);

#endif
