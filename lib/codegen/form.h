/* What a program is compiled for, and so the program cache's key. Three things stay apart: where
 * a cell lies, which cells a kernel touches, and the order in which items take them. None of these
 * structs has padding, and none changes once it is made. */
#ifndef ASH_CODEGEN_FORM_H
#define ASH_CODEGEN_FORM_H

#include <ashlar/base.h>

/* Where the cells of a view lie. ash_operand_init() makes it. */
typedef struct ash_storage {
    uint64_t type_digest;
    uint64_t layout_digest;
    int8_t source[ASHLAR_MAX_RANK]; /* for each storage axis, the view's axis, or -1 */
    uint16_t stepped;               /* a bit for each storage axis whose step is not 1 */
    uint16_t cyclic;                /* ...whose stored cells wrap round the array's end */
    uint16_t segments;              /* buffer arguments */
    uint8_t rank;                   /* the view's */
    bool shifted;                   /* whether coordinates are offset in the storage */
    bool based;                     /* whether the first buffer is not the first segment */
    bool wide_index;                /* 64-bit indexes */
    bool wide_sizes;                /* ...and 64-bit sizes in the argument */
    bool wide_coordinates;          /* `long` coordinates */
    bool raw;                       /* elements are opaque words, so types of a size share code */
    uint8_t padding[3];
} ash_storage;

/*
 * Which cells of an array a kernel touches, and how. ash_footprint_of() makes it for a user's.
 *
 * The *zone* is where accesses are expected: from `below` under the visited cell's coordinate on
 * the walk's axis `follows` to `above` over it. Every access tests for the zone before it relies on
 * it, and for a constant offset the compiler settles that test. So a wrong zone only costs speed.
 */
typedef struct ash_footprint {
    uint8_t follows[ASHLAR_MAX_RANK];
    uint8_t below[ASHLAR_MAX_RANK];
    uint8_t above[ASHLAR_MAX_RANK];
    uint16_t zoned;  /* a bit for each axis that has a zone */
    uint16_t fixed;  /* ...in which offsets seem to be constants */
    uint16_t nearby; /* ...whose zone is at most one extent outside the array */
    /* ...along which the piece has only a window of the cells. That window holds the zone. */
    uint16_t guarded;
    uint8_t access;   /* an ashlar_access */
    uint8_t boundary; /* an ashlar_boundary */
    bool exclusive;   /* no other work-item's writes are ever read */
    /* These and `guarded` make the array report to a record (record.h), under the number `slot`. */
    bool checked;
    bool shares;        /* other pieces own some of its cells */
    bool lends;         /* ...whose addresses it gives all the same; the host looks for changes */
    bool unloaded;      /* the window has not been given the array's values */
    bool kept_constant; /* the record holds the boundary constant, which so has an address */
    uint8_t slot;
    bool textured;   /* a_SAMPLE reads an image of the whole array */
    uint8_t combine; /* an ashlar_combine, if that is an operator */
    bool stub;       /* the array is not there, as in a dry run: survey.cl */
    bool noted;      /* ...and its accesses are noted */
    bool counted;    /* ...and counted too, since a loop may not end */
    bool wary_runs;  /* a_RUN is 1 at a cell whose address would be refused */
    uint8_t padding[1];
} ash_footprint;

/* How a walk gets at one array's cells. The walk's `choose` makes it. */
typedef struct ash_route {
    uint16_t inside; /* a bit for each axis along which the walk vouches for some coordinates */
    bool drives;     /* a_PARAM carries the walk's argument */
    bool copies;     /* a_NEAR uses the layout's copies */
    bool additive;   /* ash_layout_additive_cells() covers an item, along the axes of `inside` */
    /* These let a compiler join an item's accesses into vectors. The buffers start on 16 bytes, and
     * the first index and the origin along the storage's fastest axis are multiples of 4... */
    bool aligned;
    bool round_values; /* ...and so are the layout's values */
    bool fills_lines;  /* as lines.cl describes */
    uint8_t lanes;     /* if not 0, cells of the vectors that it is moved in: lanes.cl */
    bool staged;       /* a tile of it is read from local memory: stage.cl */
    /* a_SET holds values back, to store them together: held.cl. Only a_GET and a_SET compile. */
    bool held;
    /* For those two: from each multiple of `block` along a row, cells lie at the same offsets, and
     * each `run` of them is contiguous. */
    uint8_t block;
    uint8_t run;
    /* If not 0, the one buffer of a `+soa` array is passed this many more times, and each strand is
     * reached through one of those. That tells a compiler that strands do not overlap. */
    uint8_t aliases;
    bool levelled; /* a_PARAM carries the arguments of a pass of several steps: levels.h */
    uint8_t padding[1];
} ash_route;

/* All that an array's macros are compiled for. */
typedef struct ash_form {
    ash_storage storage;
    ash_footprint footprint;
    ash_route route;
} ash_form;

typedef enum ash_walk_kind {
    ASH_WALK_NONE,  /* the kernel has no a_FOREACH */
    ASH_WALK_ITEMS, /* an item takes a small box of cells, unrolled */
    ASH_WALK_ROWS,  /* an item takes a tile, row by row */
    ASH_WALK_LOOSE  /* items take cells in turn, in a launch of any size */
} ash_walk_kind;

/* The order in which items take cells. The walk's `choose` makes it. */
typedef struct ash_walk {
    uint8_t order[ASHLAR_MAX_RANK]; /* axes, slowest first */
    /* An item's box; or the largest tile, if an array is staged or held, and else zeros. */
    uint16_t cells[ASHLAR_MAX_RANK];
    uint8_t kind; /* an ash_walk_kind */
    uint8_t rank;
    bool wide;         /* `long` coordinates */
    bool edges;        /* the ends of a row get a pass of their own, with border tests */
    bool round_corner; /* an array is `aligned` */
    bool masked;       /* the last cells of a row are one vector too, some of whose lanes are off */
    bool holds_box;    /* an item's values are held back until its last cell, not just a row's */
    uint8_t padding[1];
} ash_walk;

static inline bool ash_footprint_reports(const ash_footprint *footprint)
{
    return footprint->checked || footprint->guarded || footprint->unloaded ||
           footprint->kept_constant;
}

/* Whether a_PARAM tells which cell is being visited. */
static inline bool ash_form_has_visit(const ash_form *form)
{
    return (form->footprint.zoned & form->footprint.guarded) || form->footprint.nearby ||
           form->footprint.noted || form->route.inside || form->route.staged || form->route.held;
}

#endif
