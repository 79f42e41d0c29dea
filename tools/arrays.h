/* The arrays that a command line names, from their files to a context and back.
 *
 * Zero an array_set and parse its options. Then call describe, connect, create, read and save in
 * that order, or array_set_load() for the first four; and release it whatever happened.
 */
#ifndef ASHLAR_TOOLS_ARRAYS_H
#define ASHLAR_TOOLS_ARRAYS_H

#include "tools/named.h"

#include <ashlar/formats.h>

typedef enum array_role {
    ARRAY_IN,
    ARRAY_OUT,
    ARRAY_INOUT,
    ARRAY_BETWEEN /* it has no file, and passes between kernels */
} array_role;

/* The draft whose cells an array has, if any. It goes where the array goes. */
typedef struct array_holder {
    ashlar_dataset *draft;
    bool mapped;
} array_holder;

typedef struct file_array {
    named_text file; /* the array's name and its file's path */
    array_role role;
    /* The output that its cells may be saved as: itself, or NULL if it is only read. An input that
     * is to be written gets this from the caller before array_set_create(). */
    const struct file_array *saved_as;
    const struct file_array *like; /* gives the type and shape of an array between kernels */
    ashlar_array_params params; /* once described: the name, type, shape and any layout asked for */
    int64_t offset_bytes;
    ashlar_dataset *input;
    ashlar_dataset_params output; /* how it is saved */
    ashlar_dataset *draft;        /* an output's, or a streamed input's that is to be written */
    bool filled;                  /* whether it was made with its first values in place */
    ashlar_array *array;
    array_holder holder;
} file_array;

typedef struct array_set {
    file_array arrays[ASHLAR_MAX_BINDINGS];
    int count;
    per_array layout, pool, shape, type, offset;
    ashlar_context_params context_params;
    ashlar_context *context;
    int device_count;
    bool saves_nothing; /* so outputs need no place to go */
    bool streamed;      /* whether the arrays are too large for the devices, and stay on the host */
} array_set;

option_reader option_in, option_out, option_inout; /* array_set */

/* Rows for a table of options: all of an array_set's but --out and --inout. */
/* clang-format off */
#define ARRAY_SET_OPTIONS(set) \
    {"in", "NAME=FILE", option_in, (set), "read an array from a file, or FILE:/PATH"}, \
    {"layout", "[NAME=]SPEC", option_per_array, &(set)->layout, \
     "such as linear, morton, brick:8, overlap:16,halo=1"}, \
    {"pool", "[NAME=]POOL", option_per_array, &(set)->pool, \
     "device, host, shared, subbuffer or exportable"}, \
    {"shape", "[NAME=]SHAPE", option_per_array, &(set)->shape, \
     "such as 64x64x64; a raw input needs it"}, \
    {"type", "[NAME=]TYPE", option_per_array, &(set)->type, \
     "such as u8, f32, f32x3; a raw input needs it"}, \
    {"offset", "[NAME=]BYTES", option_per_array, &(set)->offset, \
     "where the cells of a raw input start"}, \
    {"device", "D[,D...]", option_text, &(set)->context_params.devices, \
     "gpu, cpu, an index, part of a name, or all"}, \
    {"max-alloc", "SIZE", option_size, &(set)->context_params.max_alloc_bytes, \
     "cap one buffer, as in 64M"}, \
    {"budget", "SIZE", option_size, &(set)->context_params.budget_bytes, \
     "cap a device's memory; larger arrays stream"}, \
    {"checked", NULL, option_flag, &(set)->context_params.checked, "check every access"}, \
    OPTION_PLUGIN(&(set)->context_params.registry)
/* clang-format on */

/* With `like`, the name may be another array's too. */
ashlar_status array_set_add_between(array_set *set, const char *name, const file_array *like);

/* NULL if there is none. */
file_array *array_set_find(array_set *set, const char *name);
file_array *array_set_first(array_set *set, array_role role);

/* Refuses a value of --`name` for an array that the set lacks. */
ashlar_status array_set_check_names(array_set *set, const char *name, const per_array *option);

/* So that a long run does not end by finding nowhere to write. */
ashlar_status array_check_destination(const char *path);

/* Starts an output's draft, and says that it cannot be written if so. */
ashlar_status array_create_draft(const char *path, const ashlar_dataset_params *params,
                                 ashlar_dataset **draft);

/* Refuses what array_create_draft() would of any type and shape. */
ashlar_status array_try_draft(const char *path);

/* The input that an output of this shape takes its geometry from; NULL if there is none. */
ashlar_dataset *array_set_model(array_set *set, const ashlar_shape *shape);

/* Copies an input to a file of any format. */
ashlar_status array_convert(ashlar_dataset *input, const char *path);

ashlar_dataset_info array_dataset_info(ashlar_dataset *dataset);

/* Finds each array's type and shape from the options and the files' headers, and starts the
 * outputs' drafts, with no device. */
ashlar_status array_set_describe(array_set *set);

/* Makes the context. */
ashlar_status array_set_connect(array_set *set);

/* Makes the arrays: split if there are several devices, and in their files if they do not fit. */
ashlar_status array_set_create(array_set *set);

/* Reads the inputs and zeroes the outputs. It may replace a file_array's `array`. */
ashlar_status array_set_read(array_set *set);

ashlar_status array_set_load(array_set *set);

/* Makes and reads the arrays of a loaded set again, on the host. */
ashlar_status array_set_stream(array_set *set);

/* Writes the outputs, and replaces no file until all are written. */
ashlar_status array_set_save(array_set *set);

/* Writes an array that is none of the set's, with the geometry of an input of its shape. */
ashlar_status array_set_save_result(array_set *set, ashlar_array *result, const char *path);

/* Releases the context too. */
void array_set_release(array_set *set);

#endif
