/* Build options, a kernel's name and its source, each from a line of its own on. What is accepted
 * keeps its line numbers, and has the kernel that was asked for. */
#include "tests/fuzz/fuzz.h"

#include "lib/source/source.h"

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static void check_source(const ash_source *source, const char *text, const char *name)
{
    REQUIRE(count_lines(source->text) == count_lines(text));
    REQUIRE(*source->name && (!*name || strcmp(source->name, name) == 0));
    REQUIRE(source->array_count <= ASHLAR_MAX_BINDINGS);
    REQUIRE(source->driver >= -1 && source->driver < source->array_count);
    for (int i = 0; i < source->array_count; i++) {
        REQUIRE(*source->arrays[i].name);
        for (int other = 0; other < i; other++)
            REQUIRE(strcmp(source->arrays[i].name, source->arrays[other].name) != 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *rest = NULL, *text = NULL;
    char *options = fuzz_text(data, size, &rest);
    char *name = fuzz_text((const uint8_t *)rest, strlen(rest), &text);
    char *copy = strdup(text);
    REQUIRE(copy);
    ash_source source;
    ashlar_status status = ash_source_read(copy, *name ? name : NULL, options, &source);
    if (status == ASHLAR_OK)
        check_source(&source, text, name);
    else
        REQUIRE(status != ASHLAR_ERROR_MEMORY && *ashlar_error_message());
    fuzz_accepted += status == ASHLAR_OK;
    ash_source_free(&source);
    free(name);
    free(options);
    return 0;
}
