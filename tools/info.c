/* `ashlar info`: what a file holds, and the memory that it would take in each layout. */
#include "tools/arrays.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LAYOUTS 32

typedef struct request {
    ashlar_registry *registry;
    ashlar_array_params array;
    ashlar_dataset *file;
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

/* A file's own text may hold anything, and a terminal obeys some of it. */
static void print_word(const char *before, const char *text)
{
    fputs(text[0] ? before : "", stdout);
    for (size_t bytes; *text; text += bytes ? bytes : 1) {
        bytes = command_character_bytes(text);
        printf("%.*s", bytes ? (int)bytes : 1, bytes ? text : "?");
    }
}

static void print_geometry(const ashlar_geometry *geometry, int rank)
{
    for (int i = 0; i < rank; i++) {
        const ashlar_axis *axis = &geometry->axes[i];
        const double *way = axis->direction;
        printf("axis %-2d ", i);
        print_word("", axis->name);
        fputs(axis->name[0] ? ", " : "", stdout);
        printf(axis->spacing != 0 ? "spacing %.9g" : "spacing unknown", axis->spacing);
        print_word(" ", axis->spacing != 0 ? axis->unit : "");
        if (axis->offset != 0)
            printf(", offset %.9g", axis->offset);
        if (way[0] != 0 || way[1] != 0 || way[2] != 0)
            printf(", direction (%.6g, %.6g, %.6g)", way[0], way[1], way[2]);
        putchar('\n');
    }
    if (geometry->space != ASHLAR_SPACE_NONE)
        printf("origin  (%.9g, %.9g, %.9g)%s\n", geometry->origin[0], geometry->origin[1],
               geometry->origin[2],
               geometry->space == ASHLAR_SPACE_RAS ? ", in right-anterior-superior space" : "");
}

static ashlar_status print_file(const ashlar_dataset_info *file)
{
    ashlar_store_params store = {.struct_size = sizeof store};
    COMMAND_TRY(ashlar_store_describe(file->store, &store));
    printf("format  %s, in the order of %s\n", file->format,
           store.column_major ? "linear:order=F" : "linear");
    printf("shape   %s\n", command_shape(&file->shape).text);
    ashlar_shape chunk = {file->shape.rank};
    memcpy(chunk.extent, store.chunk, sizeof chunk.extent);
    if (chunk.extent[0])
        printf("chunk   %s\n", command_shape(&chunk).text);
    COMMAND_TRY(print_type(file->type));
    ashlar_type_info stored = {.struct_size = sizeof stored};
    if (file->stored_type) {
        COMMAND_TRY(ashlar_type_describe(file->stored_type, &stored));
        printf("stored  %s, with slope %.9g and intercept %.9g\n", stored.name, file->slope,
               file->intercept);
    }
    if (file->geometry)
        print_geometry(file->geometry, file->shape.rank);
    return ASHLAR_OK;
}

static ashlar_status describe_file(request *asked, int argc, char **argv)
{
    int64_t offset_bytes = 0;
    const option_row options[] = {
        {"layout", "SPEC", option_layout, asked, "instead of the usual ones; may be repeated"},
        {"shape", "SHAPE", option_shape, &asked->array.shape, "of a raw file, as in 64x64x64"},
        {"type", "TYPE", option_type, &asked->array.type, "of a raw file, as in f32"},
        {"offset", "BYTES", option_count, &offset_bytes, "where a raw file's cells start"},
        OPTION_PLUGIN(&asked->registry),
        {0}};
    const option_usage usage = {
        "FILE [options]",
        "Prints the shape, type and geometry of the array in FILE or FILE:/PATH, and for each\n"
        "layout its storage and its waste: what it takes beyond the cells. Needs no device.",
        {options},
        .operand = "a file"};
    char **operands;
    COMMAND_TRY(options_parse(argc, argv, &usage, &operands));
    COMMAND_TRY(ashlar_dataset_open(operands[0],
                                    ASHLAR_PARAMS(ashlar_dataset_params, .type = asked->array.type,
                                                  .shape = asked->array.shape,
                                                  .offset_bytes = (uint64_t)offset_bytes),
                                    &asked->file));
    ashlar_dataset_info file = array_dataset_info(asked->file);
    asked->array.type = file.type;
    asked->array.shape = file.shape;
    COMMAND_TRY(print_file(&file));
    return print_storage(asked);
}

int command_info(int argc, char **argv)
{
    request asked = {.array.struct_size = sizeof asked.array};
    int exit_status = command_report(describe_file(&asked, argc, argv));
    ashlar_dataset_release(asked.file);
    ashlar_registry_release(asked.registry);
    return exit_status;
}
