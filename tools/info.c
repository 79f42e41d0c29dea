/* `ashlar info`: what a file holds, and the memory that it would take in each layout. */
#include "tools/options.h"
#include "tools/volume/volume.h"

#include <inttypes.h>

#define MAX_LAYOUTS 32

typedef struct request {
    ashlar_registry *registry;
    ashlar_array_params array;
    ashlar_file_info file;
    const char *layouts[MAX_LAYOUTS + 1]; /* NULL ends them */
    int layout_count;
} request;

static const char *const usual_layouts[] = {
    "linear", "morton", "brick:4", "brick:8", "overlap:16,halo=1", NULL};

static ashlar_status option_layout(void *target, const char *text)
{
    request *asked = target;
    if (asked->layout_count == MAX_LAYOUTS)
        return COMMAND_WRONG("there can be at most %d layouts", MAX_LAYOUTS);
    asked->layouts[asked->layout_count++] = text;
    return ASHLAR_OK;
}

static ashlar_status print_type(const ashlar_type *type)
{
    ashlar_type_info info = {.struct_size = sizeof info}, item = info;
    COMMAND_TRY(ashlar_type_describe(type, &info));
    printf("type    %s (%zu B)\n", info.field_count ? "struct" : info.name, info.size_bytes);
    for (size_t i = 0; i < info.field_count; i++) {
        const ashlar_field *field = &info.fields[i];
        COMMAND_TRY(ashlar_type_describe(field->type, &item));
        printf("          %s %s", item.field_count ? "struct" : item.name, field->name);
        for (int axis = 0; axis < ASHLAR_MAX_FIELD_RANK && field->extent[axis]; axis++)
            printf("[%zu]", field->extent[axis]);
        printf(" at %zu\n", field->offset_bytes);
    }
    return ASHLAR_OK;
}

/* A usual layout that cannot hold this shape is left out; one that was asked for is an error. */
static ashlar_status print_storage(request *asked)
{
    uint64_t dense_bytes, bytes;
    COMMAND_TRY(command_storage(NULL, &asked->array, &dense_bytes));
    printf("\n%-24s %15s %11s %8s\n", "layout", "bytes", "storage", "waste");
    const char *const *spec = asked->layout_count ? asked->layouts : usual_layouts;
    for (; *spec; spec++) {
        asked->array.layout = command_untuned(*spec);
        ashlar_status status = command_storage(asked->registry, &asked->array, &bytes);
        if (status == ASHLAR_OK)
            printf("%-24s %15" PRIu64 " %11s %7.1f%%\n", *spec, bytes, command_size(bytes).text,
                   dense_bytes ? 100 * ((double)bytes / (double)dense_bytes - 1) : 0);
        else if (asked->layout_count)
            return status;
    }
    return ASHLAR_OK;
}

static ashlar_status describe_file(request *asked, int argc, char **argv)
{
    const option_row options[] = {
        {"layout", "SPEC", option_layout, asked, "instead of the usual ones; may be repeated"},
        {"shape", "SHAPE", option_shape, &asked->array.shape, "of a raw file, as in 64x64x64"},
        {"type", "TYPE", option_type, &asked->array.type, "of a raw file, as in f32"},
        OPTION_PLUGIN(&asked->registry),
        {0}};
    const option_usage usage = {
        "FILE [options]",
        "Prints the shape and type of a .npy, NIfTI, NRRD or raw file, and for each layout its\n"
        "storage and its waste: what it takes beyond the cells themselves. Needs no device.",
        {options},
        .operand = "a file"};
    char **operands;
    const char *format;
    COMMAND_TRY(options_parse(argc, argv, &usage, &operands));
    COMMAND_TRY(volume_describe(operands[0], &asked->array, &asked->file, &format));
    asked->array.type = asked->file.type;
    asked->array.shape = asked->file.shape;
    printf("format  %s, in the order of %s\n", format, asked->file.layout);
    printf("shape   %s\n", command_shape(&asked->file.shape).text);
    COMMAND_TRY(print_type(asked->file.type));
    return print_storage(asked);
}

int command_info(int argc, char **argv)
{
    request asked = {.array.struct_size = sizeof asked.array,
                     .file.struct_size = sizeof asked.file};
    int exit_status = command_report(describe_file(&asked, argc, argv));
    ashlar_type_release(asked.file.type);
    ashlar_registry_release(asked.registry);
    return exit_status;
}
