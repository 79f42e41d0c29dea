/* The command's sizes, counts and shapes. What is accepted is within its stated range. */
#include "tests/fuzz/fuzz.h"

#include "tools/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *rest = NULL;
    char *text = fuzz_text(data, size, &rest);
    uint64_t bytes = 0;
    int64_t count = 0;
    ashlar_shape shape = {0};
    ashlar_shape again = {0};
    if (option_size(&bytes, text) == ASHLAR_OK)
        REQUIRE(bytes >= 1 && bytes <= INT64_MAX && command_size(bytes).text[0]);
    if (option_count(&count, text) == ASHLAR_OK)
        REQUIRE(count >= 0);
    if (option_shape(&shape, text) == ASHLAR_OK) {
        REQUIRE(option_shape(&again, command_shape(&shape).text) == ASHLAR_OK);
        REQUIRE(memcmp(shape.extent, again.extent, sizeof shape.extent) == 0);
    }
    fuzz_accepted += bytes || count || shape.rank;
    free(text);
    return 0;
}
