/* An array's macros as OpenCL C, and the argument that carries its sizes. */
#ifndef ASH_CODEGEN_ACCESS_H
#define ASH_CODEGEN_ACCESS_H

#include "lib/base/text.h"
#include "lib/base/type.h"
#include "lib/codegen/words.h"
#include "lib/layout/layout.h"

/* What an array's macros are compiled for. It has no padding, so it can be part of a cache key. */
typedef struct ash_form {
    uint64_t type_digest;
    uint64_t layout_digest;
    int8_t source[ASHLAR_MAX_RANK]; /* for each storage axis, the view's axis, or -1 */
    uint16_t stepped;               /* a bit for each storage axis whose step is not 1 */
    uint16_t cyclic;                /* ...whose stored cells wrap round the array's end */
    uint16_t inside;                /* a bit for each view axis that the walk's span vouches for */
    uint16_t segments;              /* buffer arguments */
    uint8_t rank;                   /* the view's */
    uint8_t access;                 /* an ashlar_access */
    uint8_t boundary;               /* an ashlar_boundary */
    bool shifted;                   /* whether coordinates are offset in the storage */
    bool based;                     /* whether the first buffer is not the first segment */
    bool wide_index;                /* 64-bit indexes */
    bool wide_coordinates;          /* `long` coordinates */
    bool raw;                       /* elements are opaque words, so types of a size share code */
    bool restricted;                /* no other work-item's writes are ever read */
    bool copies;                    /* a_NEAR may use the layout's copies */
    bool nearby;                    /* no read is more than one extent outside the array */
    bool drives;                    /* a_PARAM carries the walk (walk.h) */
    bool checked;                   /* as check.h describes */
    uint8_t slot;                   /* if checked, the binding's number */
    /* These let a compiler join an item's accesses into vectors. The buffers start on 16 bytes, and
     * the first index and the origin along the storage's fastest axis are multiples of 4... */
    bool aligned;
    bool round_values; /* ...and so are the layout's values */
    bool additive;     /* ash_layout_additive_cells() covers an item, along the axes of `inside` */
    bool fills_lines;  /* as lines.cl describes */
    uint8_t padding[6];
} ash_form;

/*
 * Writes the contract's macros for the array `name`, all but a_FOREACH, and these for the
 * library's own kernels:
 *
 *     a_index_t, a_stored_t
 *     a_index_t a_locate(a_PARAM, c0, ...)                the index of one of the view's cells
 *     a_index_t a_place(a_PARAM, a_index_t c0, ...)       ...of storage coordinates
 *     a_index_t a_place_near(a_PARAM, c0, ..., int d0, ...)   ...of a copy, if `copies`
 *     a_stored_t a_load(a_PARAM, a_index_t index)
 *     void a_store(a_PARAM, a_index_t index, a_stored_t value)     which skips absent cells
 *     global a_stored_t *a_cell(a_PARAM, a_index_t index)          unless fields are apart
 *     global uchar *a_strand(a_PARAM, a_index_t index, uint offset_bytes, uint item_bytes)
 *                                                                  if fields are apart
 *
 * A raw a_stored_t is uchar, ushort, uint, uint2 or uint4, else `struct { word w[n]; }` of the
 * widest of those that divides the size. A raw array has no boundary modes and no fields.
 */
void ash_emit_array(ashlar_text *text, const char *name, const ash_form *form,
                    const ashlar_type *type, const ashlar_layout *layout);

/* What the names above begin with: for a user's array, not just its name, which users build on. */
#define ASH_USER_PREFIX "ashlar_"
typedef struct ash_prefix {
    char text[ASHLAR_MAX_NAME + sizeof ASH_USER_PREFIX];
} ash_prefix;

ash_prefix ash_array_prefix(const char *name, const ash_form *form);

/* What every program of a user's begins with. */
void ash_emit_prelude(ashlar_text *text);

/*
 * a_PARAM is, in order: the segments; the layout's table, if it has one; the sizes; the boundary
 * constant, if there is one; a span of zeros if `inside`; the fault buffer and the limits if
 * `checked`; the walk if `drives`.
 */
typedef struct ash_sizes {
    const int64_t *extent; /* by the view's axis */
    const int64_t *origin; /* by the storage's axis */
    const int64_t *step;   /* likewise */
    uint64_t first_index;  /* of the first segment that is passed */
    int segment_shift;
    uint64_t group;      /* ash_shard_field_group() of the first segment that is passed */
    uint64_t last_group; /* ...and of the last */
} ash_sizes;

void ash_pack_sizes(ash_words *words, const ash_form *form, const ashlar_layout *layout,
                    const ash_sizes *sizes);

#endif
