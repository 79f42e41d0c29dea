/* Bindings, and the cells of them that a box of a launch touches. */
#ifndef ASH_SPREAD_BINDING_H
#define ASH_SPREAD_BINDING_H

#include "lib/array/array.h"
#include "lib/spread/fold.h"
#include "lib/spread/reach_table.h"

#include <ashlar/kernel.h>

/* What serves a binding. All but the first are for a dry run, in which every binding is read. */
typedef enum ash_role {
    ASH_ROLE_REAL,
    ASH_ROLE_SCRATCH, /* a window that is never saved */
    ASH_ROLE_MUTED,   /* nothing: it reads as zeros, and drops what is written */
    ASH_ROLE_NOTED    /* ...and its table is told of each access */
} ash_role;

typedef struct ash_binding {
    const char *name;
    ash_part part;
    ashlar_access access; /* WRITE only if this very launch sets every cell */
    ashlar_boundary boundary;
    bool texture;  /* as in ashlar_arg */
    bool declared; /* whether it has a reach; if not, every axis is whole */
    bool guessed;  /* that reach is the launch's own cell, as the kernel's text suggests */
    bool narrowed; /* the text has made it less than what the user gave, for steps or a chain */
    bool strays;   /* as in ash_array_hints */
    ashlar_reach_axis axes[ASHLAR_MAX_RANK]; /* with no zero for scale or divisor */
    /* Set where a spread array drives and this one is each process's own. For this one, the launch
     * is then just the process's cells of that. */
    const ash_part *spread_driver;
    ashlar_combine combine;
    bool resets; /* it starts as its operator's identity */
    bool wary;   /* merging fails where two pieces have changed one item */
    bool sought; /* a launch that is cut makes a table for it, by `touches` or else by a dry run */
    void (*touches)(void *user, const ashlar_box *cells, ashlar_box *touched);
    void *user;
    /* These two are set only in a pass of several launches. */
    bool redundant; /* pieces write their own copies of all that is in reach */
    bool unsaved;   /* nobody will want what is written */
    /* These are set only in the copies that lib/launch/find_reach.c makes. */
    ash_reach_table *table; /* it stands in for `axes`, which are then whole */
    uint8_t *changed;       /* as in ash_change */
    ash_role role;
    bool pretends; /* the kernel is compiled to write it */
} ash_binding;

/* Whether pieces write cells that they do not own, which are then merged: merge.h. */
static inline bool ash_binding_merges(const ash_binding *binding)
{
    return binding->combine != ASHLAR_COMBINE_NONE && binding->access != ASHLAR_READ;
}

/* ...and by an operator, so that their copies start with none of the array's values. */
static inline bool ash_binding_folds(const ash_binding *binding)
{
    return ash_binding_merges(binding) && ash_is_operator(binding->combine);
}

/* Whether pieces load cells that others overwrite: rims.h. */
static inline bool ash_binding_feeds_back(const ash_binding *binding)
{
    return binding->redundant && binding->access == ASHLAR_UPDATE && !binding->unsaved;
}

static inline bool ash_binding_is_stub(const ash_binding *binding)
{
    return binding->role == ASH_ROLE_MUTED || binding->role == ASH_ROLE_NOTED;
}

/* Checks an array's argument, and reads all of it but its reach. It keeps `arg->name`. */
ashlar_status ash_binding_read(const ashlar_arg *arg, ash_binding *binding);

/* The part of that which needs no array. */
ashlar_status ash_binding_check_modes(const ashlar_arg *arg, const ashlar_type *type);

/* The mode that an array is compiled for. An empty one has no period. */
ashlar_boundary ash_boundary_for(ashlar_boundary asked, const ashlar_shape *shape);

/* Checks a reach, which may be NULL, against the shape that the launch walks. */
ashlar_status ash_binding_set_reach(ash_binding *binding, const ashlar_reach *reach,
                                    const ashlar_shape *walked);

/* The coordinates that a box of the launch may name, which may lie outside the array. */
ashlar_box ash_binding_reach(const ash_binding *binding, const ashlar_box *box);

/* The cells that those stand for under the boundary mode; none for an empty array. Under `wrap`
 * the box may stick out at one end, but it is never longer than the array. */
ashlar_box ash_binding_need(const ash_binding *binding, const ashlar_box *box);

/* The cells that a piece of the launch's box may write. Pieces share none. */
ashlar_box ash_binding_owned(const ash_binding *binding, const ashlar_box *piece,
                             const ashlar_box *launch);

/* Refuses to cut the launch along an axis if two pieces could write one cell. */
ashlar_status ash_binding_check_cut(const ash_binding *binding, int axis);

/* Narrows a box of the launch on one axis of a binding, so that it names only [begin, end). */
void ash_binding_confine(const ash_binding *binding, int axis, int64_t begin, int64_t end,
                         ashlar_box *box);

#endif
