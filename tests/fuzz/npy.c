/* A .npy file. What is accepted fits in the file, and gets a header that reads as the same type. */
#include "tests/fuzz/fuzz.h"

#include "lib/base/box.h"
#include "lib/base/text.h"
#include "lib/io/npy.h"

static void check_round_trip(const ashlar_file_info *info)
{
    ashlar_text text = {0};
    ash_npy_header header;
    REQUIRE(ash_npy_format(info->type, &info->shape, &text) == ASHLAR_OK);
    REQUIRE(ash_npy_parse(text.data, text.length, &header) == ASHLAR_OK);
    REQUIRE(header.type->size_bytes == info->type->size_bytes && !header.swaps);
    REQUIRE(header.type->total_fields == info->type->total_fields);
    REQUIRE(header.rank == info->shape.rank && header.bytes == text.length);
    ash_npy_free(&header);
    free(text.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *file;
    static char path[32];
    if (!file) {
        file = tmpfile();
        REQUIRE(file);
        snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    }
    fuzz_fill(fileno(file), data, size);
    ashlar_file_info info = {sizeof info};
    if (ashlar_file_describe(path, NULL, NULL, &info) != ASHLAR_OK)
        return 0;
    REQUIRE(ash_cell_count(info.shape.rank, info.shape.extent) * info.type->size_bytes < size);
    check_round_trip(&info);
    fuzz_accepted++;
    ashlar_type_release(info.type);
    return 0;
}
