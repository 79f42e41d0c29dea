/* A subcommand's options as a table, from which come both the parser and the help. */
#ifndef ASHLAR_TOOLS_OPTIONS_H
#define ASHLAR_TOOLS_OPTIONS_H

#include "tools/command.h"

#define OPTIONS_MAX_GROUPS 4

/* Stores an option's text in its target. */
typedef ashlar_status option_reader(void *target, const char *text);

typedef struct option_row {
    const char *name;  /* without dashes; NULL ends a table */
    const char *value; /* what the help calls its value; NULL if it has none */
    option_reader *read;
    void *target;
    const char *help;
    char letter; /* its short form, if any */
} option_row;

typedef struct option_usage {
    const char *synopsis; /* what follows "ashlar NAME" */
    const char *about;
    const option_row *groups[OPTIONS_MAX_GROUPS];
    const char *operand; /* what the one required operand is, as in "a kernel file" */
    bool any_operands;   /* instead, any number may follow */
    void (*more_help)(void);
} option_usage;

/* Reads the options in order, and leaves `*operands`, if wanted, at the rest, which NULL ends.
 * For --help it prints the help and exits. */
ashlar_status options_parse(int argc, char **argv, const option_usage *usage, char ***operands);

/* Calls a reader, and puts the option's name and text before a failure's message. */
ashlar_status option_read(const char *name, option_reader *reader, void *target, const char *text);

/* Readers, each with the type of its target. */
option_reader option_flag;    /* bool */
option_reader option_text;    /* const char * */
option_reader option_count;   /* int64_t, from 0 up */
option_reader option_size;    /* uint64_t, above 0: "512K", "1.5GiB" */
option_reader option_shape;   /* ashlar_shape: "64x64x64" */
option_reader option_reach;   /* ashlar_reach: "2", "8,0,0", "auto" */
option_reader option_combine; /* ashlar_combine: "add" */
option_reader option_type;    /* const ashlar_type * */
option_reader option_plugin;  /* ashlar_registry *, made at first use; the caller releases it */

/* Readers for an ashlar_arg whose `type` is set. Whatever happens, the caller frees its `value`. */
option_reader option_element;  /* "0.5", "1,2,3" */
option_reader option_boundary; /* "wrap", "constant:0" */

#define OPTION_PLUGIN(registry) \
    { \
        "plugin", "FILE", option_plugin, (registry), "load layouts from a shared object" \
    }

#endif
