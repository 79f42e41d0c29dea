/* A type's name and, on the next line, a value. A refusal leaves the element as it was. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = NULL;
    char *name = fuzz_text(data, size, &text);
    const ashlar_type *type = ashlar_type_named(name);
    ashlar_type_info info = {sizeof info};
    if (ashlar_type_describe(type, &info) == ASHLAR_OK) {
        unsigned char *value = malloc(info.size_bytes);
        REQUIRE(value);
        memset(value, 0xa5, info.size_bytes);
        bool refused = ashlar_type_parse_value(type, text, value) != ASHLAR_OK;
        for (size_t i = 0; refused && i < info.size_bytes; i++)
            REQUIRE(value[i] == 0xa5);
        fuzz_accepted += !refused;
        free(value);
    }
    free(name);
    return 0;
}
