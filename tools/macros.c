/* `ashlar macros`: prints the text that a binding puts before a kernel. */
#include "tools/options.h"

#include <stdlib.h>
#include <strings.h>

static ashlar_status option_access(void *target, const char *text)
{
    static const char *const names[] = {
        [ASHLAR_UPDATE] = "update", [ASHLAR_READ] = "read", [ASHLAR_WRITE] = "write"};
    for (size_t access = 0; access < COMMAND_COUNT(names); access++) {
        if (!strcasecmp(text, names[access])) {
            *(ashlar_access *)target = (ashlar_access)access;
            return ASHLAR_OK;
        }
    }
    return COMMAND_WRONG("expected read, write or update");
}

static ashlar_status print_macros(ashlar_arg *binding, ashlar_registry **registry, int argc,
                                  char **argv)
{
    ashlar_array_params array = {.struct_size = sizeof array, .type = ashlar_type_named("f32")};
    const char *boundary = "clamp";
    const option_row options[] = {
        {"shape", "SHAPE", option_shape, &array.shape, "such as 64x64x64"},
        {"type", "TYPE", option_type, &array.type, "f32 by default"},
        {"layout", "SPEC", option_text, &array.layout, "linear by default"},
        {"name", "NAME", option_text, &binding->name, "what the macros begin with; a by default"},
        {"access", "ACCESS", option_access, &binding->access,
         "read, write or update (the default)"},
        {"boundary", "MODE", option_text, &boundary, "clamp, wrap, mirror or constant:VALUE"},
        OPTION_PLUGIN(registry),
        {0}};
    const option_usage usage = {
        "--shape SHAPE [options]",
        "Prints the OpenCL C that an array gives a kernel. Needs no device.",
        {options}};
    COMMAND_TRY(options_parse(argc, argv, &usage, NULL));
    if (!array.shape.rank)
        return COMMAND_WRONG("macros needs --shape; see 'ashlar macros --help'");
    binding->type = array.type;
    COMMAND_TRY(option_read("boundary", option_boundary, binding, boundary));
    binding->type = NULL;
    array.layout = command_untuned(array.layout);
    char *text;
    COMMAND_TRY(ashlar_macros_preview(binding, &array, *registry, &text));
    fputs(text, stdout);
    free(text);
    return ASHLAR_OK;
}

int command_macros(int argc, char **argv)
{
    ashlar_arg binding = {.struct_size = sizeof binding, .name = "a"};
    ashlar_registry *registry = NULL;
    int exit_status = command_report(print_macros(&binding, &registry, argc, argv));
    free((void *)binding.value);
    ashlar_registry_release(registry);
    return exit_status;
}
