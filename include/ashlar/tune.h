/** @file
 * Tuning: finding, by measuring, the layouts and traversals in which launches run fastest.
 */
#ifndef ASHLAR_TUNE_H
#define ASHLAR_TUNE_H

#include <ashlar/kernel.h>

typedef struct ashlar_tuning ashlar_tuning; /**< What a search found. It never changes. */

/** One of the launches to tune for. */
typedef struct ashlar_tune_launch {
    size_t struct_size;    /**< The size of this struct. */
    ashlar_kernel *kernel; /**< The kernel. */
    /** Its arguments. A traversal here is kept, and the first of its `steps` stands for all. */
    const ashlar_launch_params *params;
    double weight; /**< How many times it counts in a round; 0 is 1. */
} ashlar_tune_launch;

/** What to tune, and within which limits. */
typedef struct ashlar_tune_params {
    size_t struct_size; /**< The size of this struct. */
    /** A round: these run in order, and those that bind one handle share that array. */
    const ashlar_tune_launch *launches;
    size_t launch_count; /**< How many there are. */
    /** Arrays that keep their layout. If that is all of them, only traversals are tuned. */
    ashlar_array *const *fixed;
    size_t fixed_count; /**< How many there are. */
    /** The specs to try besides "linear"; by default a choice of all that the context has. */
    const char *const *layouts;
    size_t layout_count; /**< How many there are. */
    /** 15 by default. The baseline is always measured, and no build or launch is cut short. */
    double time_limit_s;
    /** The most storage that an array may take, over its size in "linear"; 1.5 by default. */
    double max_storage_ratio;
    /** Lets a float differ from the baseline's `b` by this times `max(1, |b|)`. */
    double tolerance;
    /** Tries every traversal in a wide range, with no time limit by default. It is slow. */
    bool exhaustive;
    bool no_cache; /**< Keeps the pick out of the cache that the `ashlar_tuned_` calls read. */
    /** Is told the layouts of each candidate, before it is first measured. */
    void (*progress)(void *user, const char *layouts);
    void *user; /**< Passed to `progress`. */
} ashlar_tune_params;

/**
 * Searches on copies of the launches' arrays, which stay as they are, and caches the pick. Each
 * candidate's output is compared with that of the baseline: "linear" for each array that is not
 * fixed, in Ashlar's own traversal. Buffers given as ashlar_arg::cl_buffer are used as they are.
 */
ASHLAR_API ashlar_status ashlar_tune(const ashlar_tune_params *params, ashlar_tuning **tuning);

/** Releases what a search found. */
ASHLAR_API void ashlar_tuning_release(ashlar_tuning *tuning);

/** How the fastest layouts compare with the baseline's, each in its best traversal. */
typedef enum ashlar_verdict {
    ASHLAR_BASELINE_WINS = 0, /**< The baseline's layouts are the fastest. */
    ASHLAR_WITHIN_NOISE = 1,  /**< Others lead by no more than the noise, so are not picked. */
    ASHLAR_OTHER_WINS = 2     /**< Others are faster. */
} ashlar_verdict;

/** A search as a whole. The pointers hold as long as the tuning does. */
typedef struct ashlar_tuning_info {
    size_t struct_size;       /**< The size of this struct, set by the caller. */
    size_t array_count;       /**< The launches' arrays, in the order of their first binding. */
    const char *const *names; /**< The name of that binding, for each. */
    size_t candidate_count;   /**< Candidates, fastest first, and then those that were skipped. */
    size_t baseline;          /**< The baseline's position among them. */
    size_t pick;              /**< The position of the one to use. */
    ashlar_verdict verdict;   /**< Why that one. */
    bool complete;            /**< False if the time limit left something untried. */
} ashlar_tuning_info;

/** Describes a search. */
ASHLAR_API ashlar_status ashlar_tuning_describe(const ashlar_tuning *tuning,
                                                ashlar_tuning_info *info);

/** Layouts with their best traversals. The pointers hold as long as the tuning does. */
typedef struct ashlar_candidate_info {
    size_t struct_size;                 /**< The size of this struct, set by the caller. */
    const char *const *layouts;         /**< A spec for each array. */
    const ashlar_traversal *traversals; /**< One for each launch. */
    const char *skipped;                /**< Why it cannot be used, and has no figures; or NULL. */
    double round_s;                     /**< A round's median time, by the launches' weights. */
    double spread_s;                    /**< The range of the middle half of those times. */
    uint64_t storage_bytes;             /**< The storage of all its arrays. */
    double convert_s;                   /**< Converting the arrays from their present layouts. */
    /** The rounds after which that pays, against the baseline's layouts; infinite if never. */
    double payback_rounds;
} ashlar_candidate_info;

/** Describes the candidate at a position. */
ASHLAR_API ashlar_status ashlar_tuning_describe_candidate(const ashlar_tuning *tuning,
                                                          size_t position,
                                                          ashlar_candidate_info *info);

/**
 * Gives the spec that tuning picked for a kernel's binding @p name, else "linear"; `free` it.
 * The type, shape and device (or split) of @p array select the entry, as does the driver.
 */
ASHLAR_API ashlar_status ashlar_tuned_layout(ashlar_kernel *kernel, const char *name,
                                             const ashlar_array_params *array, char **spec);

/** Gives the traversal that tuning found for a launch's arrays in their layouts, else zeros. */
ASHLAR_API ashlar_status ashlar_tuned_traversal(ashlar_kernel *kernel,
                                                const ashlar_launch_params *params,
                                                ashlar_traversal *traversal);

#endif
