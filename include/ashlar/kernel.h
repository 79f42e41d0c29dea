/** @file
 * Users' kernels: arguments by name, launches, and the macros on their own.
 */
#ifndef ASHLAR_KERNEL_H
#define ASHLAR_KERNEL_H

#include <ashlar/array.h>
#include <ashlar/queue.h>

/** The most arrays in one launch. */
#define ASHLAR_MAX_BINDINGS 32
/** The most steps, or launches of a chain, in one pass over the data. */
#define ASHLAR_MAX_DEPTH 64
/** As ashlar_reach_axis::follows: any cell along this axis may be touched. */
#define ASHLAR_WHOLE_AXIS (-1)
/** As ashlar_reach::around: Ashlar finds what each piece of the launch touches. */
#define ASHLAR_AUTO INT64_MIN

/** One kernel's source. It is compiled when a launch first needs it in some form. */
typedef struct ashlar_kernel ashlar_kernel;

/** What `a_READ` and `a_NEAR` give outside an array, at any distance. */
typedef enum ashlar_boundary {
    ASHLAR_CLAMP = 0,   /**< The nearest cell. */
    ASHLAR_WRAP = 1,    /**< The array repeats. */
    ASHLAR_MIRROR = 2,  /**< The array reflects, and the edge cell repeats. */
    ASHLAR_CONSTANT = 3 /**< ashlar_arg::value, or zeros. */
} ashlar_boundary;

/** Along one axis, a launch's cell `c` touches `c * scale / divisor` and the cells around it. */
typedef struct ashlar_reach_axis {
    int follows;   /**< The launch's axis that gives `c`, or #ASHLAR_WHOLE_AXIS. */
    int64_t below; /**< How many cells below. */
    int64_t above; /**< How many cells above. */
    int scale;     /**< 0 is 1. */
    int divisor;   /**< 0 is 1. */
} ashlar_reach_axis;

/** Which cells of a binding one cell of the launch touches. */
typedef struct ashlar_reach {
    int64_t around;                          /**< With no axes: cells on each, or #ASHLAR_AUTO. */
    int rank;                                /**< 0, or the binding's rank. */
    ashlar_reach_axis axes[ASHLAR_MAX_RANK]; /**< One for each of the binding's axes. */
} ashlar_reach;

/** A pointer to a reach of @p cells on every axis, in C. */
#define ASHLAR_AROUND(cells) (&(const ashlar_reach){.around = (cells)})

/** How several cells of a launch, and so several pieces, may write to one cell of an array. */
typedef enum ashlar_combine {
    ASHLAR_COMBINE_NONE = 0, /**< They do not. */
    ASHLAR_COMBINE_ADD = 1,  /**< By `a_COMBINE`, which adds. */
    ASHLAR_COMBINE_MIN = 2,  /**< By `a_COMBINE`, which keeps the least. */
    ASHLAR_COMBINE_MAX = 3,  /**< By `a_COMBINE`, which keeps the greatest. */
    /** By plain writes within reach. You promise that no two cells write the same item. */
    ASHLAR_COMBINE_DISJOINT = 4
} ashlar_combine;

/** One argument: an array, a value, local memory or a buffer. */
typedef struct ashlar_arg {
    size_t struct_size;        /**< The size of this struct. */
    const char *name;          /**< The parameter's name; for an array, what precedes `_PARAM`. */
    ashlar_array *array;       /**< An array to bind. */
    ashlar_access access;      /**< What the kernel does with it. */
    ashlar_boundary boundary;  /**< What lies outside it. */
    const ashlar_reach *reach; /**< What one cell touches; by default, anything. */
    const ashlar_type *type;   /**< The type of a value, which must be the parameter's. */
    const void *value;         /**< The value, or an array's boundary constant. */
    size_t local_bytes;        /**< The size of a `local` parameter. */
    struct _cl_mem *cl_buffer; /**< The caller's own buffer or image, which is not tracked. */
    /** Compiles a number or vector in, so that loops over it unroll. Each value is a build. */
    bool compiled;
    /** Lets `a_SAMPLE` on a read array use the texture hardware, which is less exact. */
    bool texture;
    /** For a written array. With an operator, #ASHLAR_WRITE starts it as the identity. */
    ashlar_combine combine;
    /** In place of `reach`: gives a box of the coordinates that some cells of the launch name. */
    void (*touches)(void *user, const ashlar_box *cells, ashlar_box *touched);
    void *user; /**< Passed to `touches`, from any thread, until the launch is done. */
    /**
     * A number or vector takes its parameter's type, if it fits. An array with no `access` gets the
     * one that the kernel's text shows, and with no reach #ASHLAR_AUTO.
     */
    bool infer;
    /** Takes nothing from ashlar_kernel_params::args, so that a zero means its default again. */
    bool overrides;
} ashlar_arg;

/**
 * Initialises an ashlar_arg with `infer`, in C, for an array or a plain number: `("in", in)`,
 * `("k", 0.5)`. More members may follow, but for `type` and `value`: a boundary's constant needs
 * #ASHLAR_ARRAY_ARG. In ashlar_kernel_params the array is NULL.
 */
#define ASHLAR_ARG(arg_name, ...) ASHLAR_ARG_(arg_name, __VA_ARGS__, .infer = true)

/** Sets `args` and `arg_count` in a parameter struct, in C, from a list of initialisers. */
#define ASHLAR_ARGS(...) \
    .args = (const ashlar_arg[]){__VA_ARGS__}, \
    .arg_count = sizeof((const ashlar_arg[]){__VA_ARGS__}) / sizeof(ashlar_arg)

/** A blocking ashlar_launch() with only a list of arguments, in C. */
#define ASHLAR_LAUNCH(kernel, ...) \
    ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, ASHLAR_ARGS(__VA_ARGS__)), NULL)

/** @cond */
/* clang-format off */
#define ASHLAR_IF_ARRAY_(x, yes, no) \
    _Generic((x), ashlar_array *: (yes), void *: (yes), default: (no))
#define ASHLAR_BY_NUMBER_(x, real, natural, integer) \
    _Generic((x), float: (real), double: (real), long double: (real), unsigned long: (natural), \
             unsigned long long: (natural), default: (integer))
#define ASHLAR_NUMBER_AT_(type, x) (const void *)&(type){(type)+ASHLAR_IF_ARRAY_(x, 0, x)}
#define ASHLAR_ARG_(arg_name, x, ...) \
    {.struct_size = sizeof(ashlar_arg), .name = (arg_name), \
     .type = ASHLAR_IF_ARRAY_(x, NULL, \
                              ashlar_type_named(ASHLAR_BY_NUMBER_(x, "f64", "u64", "i64"))), \
     .value = ASHLAR_IF_ARRAY_(x, NULL, ASHLAR_BY_NUMBER_(x, ASHLAR_NUMBER_AT_(double, x), \
                               ASHLAR_NUMBER_AT_(uint64_t, x), ASHLAR_NUMBER_AT_(int64_t, x))), \
     .array = ASHLAR_IF_ARRAY_(x, x, NULL), __VA_ARGS__}
/* clang-format on */
/** @endcond */

/** Initialises an ashlar_arg for an array, in C. More members may follow the array. */
#define ASHLAR_ARRAY_ARG(arg_name, ...) \
    { \
        .struct_size = sizeof(ashlar_arg), .name = (arg_name), .array = __VA_ARGS__ \
    }

/** Initialises an ashlar_arg for a value of a built-in type, in C: `("k", "f32", &k)`. */
#define ASHLAR_VALUE_ARG(arg_name, type_name, pointer) \
    { \
        .struct_size = sizeof(ashlar_arg), .name = (arg_name), \
        .type = ashlar_type_named(type_name), .value = (pointer) \
    }

/** Where a kernel comes from. */
typedef struct ashlar_kernel_params {
    size_t struct_size;  /**< The size of this struct. */
    const char *source;  /**< OpenCL C. */
    const char *path;    /**< A file of it; with `source`, only what messages call that. */
    const char *name;    /**< The kernel function, where the source has several. */
    const char *options; /**< More options for the OpenCL compiler. */
    /**
     * How arrays are bound, by name and with no `array`. A launch takes from here each member that
     * it leaves zero, and `infer` holds only if both have it. A constant needs its `type`.
     */
    const ashlar_arg *args;
    size_t arg_count; /**< How many there are. */
} ashlar_kernel_params;

/** Reads a kernel. */
ASHLAR_API ashlar_status ashlar_kernel_create(ashlar_context *context,
                                              const ashlar_kernel_params *params,
                                              ashlar_kernel **kernel);

/** Releases a kernel. */
ASHLAR_API void ashlar_kernel_release(ashlar_kernel *kernel);

/** What a kernel is. The pointers hold as long as the kernel does. */
typedef struct ashlar_kernel_info {
    size_t struct_size;        /**< The size of this struct, set by the caller. */
    const char *name;          /**< The kernel function. */
    const char *driving_array; /**< The array whose `_FOREACH` it uses, or NULL. */
    int parameter_count;       /**< Its parameters, where each array is one. */
} ashlar_kernel_info;

/** Describes a kernel. */
ASHLAR_API ashlar_status ashlar_kernel_describe(ashlar_kernel *kernel, ashlar_kernel_info *info);

/** What a kernel's parameter takes. */
typedef enum ashlar_parameter_kind {
    ASHLAR_PARAMETER_ARRAY = 0, /**< ashlar_arg::array. */
    ASHLAR_PARAMETER_VALUE = 1, /**< ashlar_arg::value. */
    ASHLAR_PARAMETER_LOCAL = 2, /**< ashlar_arg::local_bytes. */
    ASHLAR_PARAMETER_BUFFER = 3 /**< ashlar_arg::cl_buffer. */
} ashlar_parameter_kind;

/** A parameter, as the kernel's own text declares it. The pointers hold as the kernel does. */
typedef struct ashlar_parameter_info {
    size_t struct_size;         /**< The size of this struct, set by the caller. */
    const char *name;           /**< As ashlar_arg::name. */
    ashlar_parameter_kind kind; /**< What it takes. */
    const char *type_name;      /**< Its type without qualifiers; empty for an array. */
    ashlar_access access;       /**< For an array, what ashlar_arg::infer gives it. */
    bool reads;                 /**< Whether it has an `a_GET`, `a_READ`, `a_NEAR` or `a_SAMPLE`. */
} ashlar_parameter_info;

/** Describes one of a kernel's parameters, which are numbered from 0. It compiles nothing. */
ASHLAR_API ashlar_status ashlar_kernel_describe_parameter(ashlar_kernel *kernel, int parameter,
                                                          ashlar_parameter_info *info);

/** How `a_FOREACH` shares out cells, by the driving array's axes. All zeros leave it to Ashlar. */
typedef struct ashlar_traversal {
    int group[ASHLAR_MAX_RANK]; /**< Items of a work-group, in powers of two; 0 is 1. */
    int cells[ASHLAR_MAX_RANK]; /**< Cells of an item; 0 is 1. */
} ashlar_traversal;

/** How to launch. */
typedef struct ashlar_launch_params {
    size_t struct_size;         /**< The size of this struct. */
    const ashlar_arg *args;     /**< The arguments, in any order. */
    size_t arg_count;           /**< How many there are. */
    const ashlar_box *box;      /**< The cells that `a_FOREACH` visits; all by default. */
    ashlar_traversal traversal; /**< The order in which it does. */
    int dimensions;             /**< 1 to 3 for a kernel with no `a_FOREACH`. */
    size_t global[3];           /**< Its global size. */
    size_t local[3];            /**< Its work-group; by default the driver chooses. */
    size_t offset[3];           /**< Its global offset. */
    /** Runs only on this shard of the driving array, or with none of the first split one. */
    const int *shard;
    bool checked; /**< Checks this launch's accesses. */
    /**
     * Is told, from any thread but one at a time, how many cells of a streamed launch are done;
     * with `steps`, of any launch, each cell once a step.
     */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;    /**< Passed to `progress`. */
    bool tuned;    /**< With no `traversal`, takes the one that tuning found, if it found one. */
    int64_t steps; /**< Does the work of so many launches; 0 is 1. */
    /**
     * Bindings whose arrays change places after each step: "src:dst", or "a:b,b:c" in that order.
     * Results lie where single launches would leave them. An array that one more step would
     * overwrite whole, without reading it, is left with unspecified cells.
     */
    const char *swap;
    const char *counter; /**< An integer argument that goes up by one after each step. */
    int depth; /**< Steps in one pass, up to #ASHLAR_MAX_DEPTH; by default Ashlar chooses. */
} ashlar_launch_params;

/** Runs a kernel, on as many buffers, devices and tiles as its arrays need. */
ASHLAR_API ashlar_status ashlar_launch(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                       const ashlar_async *async);

/**
 * Does the work of @p count launches in a row, in one pass over the data where it can. Only a chain
 * can use arrays that are ashlar_array_params::transient. The first launch's `progress` is told.
 */
ASHLAR_API ashlar_status ashlar_launch_chain(ashlar_kernel *const *kernels,
                                             const ashlar_launch_params *params, size_t count,
                                             const ashlar_async *async);

/**
 * Gives a binding's macros, to put before the source of a program that you build; `free` them.
 * The array must be one shard that kernels use in place. Its `a_FOREACH` suits any launch size.
 */
ASHLAR_API ashlar_status ashlar_macros(const ashlar_arg *binding, char **text);

/** The same for an array that @p array describes, with no device; @p registry may be NULL. */
ASHLAR_API ashlar_status ashlar_macros_preview(const ashlar_arg *binding,
                                               const ashlar_array_params *array,
                                               ashlar_registry *registry, char **text);

/**
 * Sets the arguments of a binding's `a_PARAM` on a `cl_kernel`, from @p index on, and moves
 * @p index past them. It waits and fixes the storage in place as ashlar_array_get_cl() does.
 */
ASHLAR_API ashlar_status ashlar_macros_set_args(const ashlar_arg *binding,
                                                struct _cl_kernel *kernel, unsigned *index);

#endif
