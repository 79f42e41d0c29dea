/* Drives a harness without libFuzzer: HARNESS RUNS FILE... gives it each file, and then so many
 * mutations of them, the same ones every time. The latest input is kept in the file `input`. */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <inttypes.h>

#define MAX_BYTES 4096
#define MAX_SEEDS 64
#define MAX_PIECE_BYTES 24

typedef struct input {
    uint8_t data[MAX_BYTES];
    size_t size;
} input;

static input seeds[MAX_SEEDS];
static size_t seed_count;

/* Numbers at which arithmetic tends to go wrong. */
static const char *const numbers[] = {"0",
                                      "1",
                                      "-1",
                                      "17",
                                      "255",
                                      "65536",
                                      "2147483647",
                                      "4294967296",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "18446744073709551616"};

static size_t below(size_t limit)
{
    static unsigned short state[3];
    return (size_t)((uint64_t)nrand48(state) * limit >> 31);
}

static size_t piece_from(const input *from, size_t at)
{
    size_t left = from->size - at;
    return below(1 + (left < MAX_PIECE_BYTES ? left : MAX_PIECE_BYTES));
}

static void replace(input *self, size_t at, size_t old_bytes, const void *data, size_t bytes)
{
    if (self->size - old_bytes + bytes > MAX_BYTES)
        return;
    memmove(self->data + at + bytes, self->data + at + old_bytes, self->size - at - old_bytes);
    memcpy(self->data + at, data, bytes);
    self->size += bytes - old_bytes;
}

static void replace_next_number(input *self, size_t at)
{
    while (at < self->size && !isdigit(self->data[at]))
        at++;
    size_t end = at;
    while (end < self->size && isdigit(self->data[end]))
        end++;
    const char *number = numbers[below(sizeof numbers / sizeof *numbers)];
    replace(self, at, end - at, number, strlen(number));
}

static void mutate(input *self)
{
    const input *other = &seeds[below(seed_count)];
    size_t at = below(self->size + 1), from = below(other->size + 1);
    switch (below(6)) {
    case 0:
        replace(self, at, at < self->size, &(uint8_t){(uint8_t)below(256)}, 1);
        break;
    case 1:
        replace(self, at, piece_from(self, at), "", 0);
        break;
    case 2:
        replace(self, at, 0, other->data + from, piece_from(other, from));
        break;
    case 3:
        replace(self, at, piece_from(self, at), other->data + from, piece_from(other, from));
        break;
    case 4:
        replace(self, at, self->size - at, other->data + from, other->size - from);
        break;
    default:
        replace_next_number(self, at);
    }
}

/* The harness gets a block of just that size, so that a sanitizer sees it read past the end. */
static void try_input(FILE *kept, const input *self)
{
    fuzz_fill(fileno(kept), self->data, self->size);
    uint8_t *data = malloc(self->size ? self->size : 1);
    REQUIRE(data);
    LLVMFuzzerTestOneInput(memcpy(data, self->data, self->size), self->size);
    free(data);
}

static void read_seed(const char *path, input *seed)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    seed->size = fread(seed->data, 1, MAX_BYTES, file);
    REQUIRE(feof(file));
    fclose(file);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2 && argc - 2 <= MAX_SEEDS);
    for (int i = 2; i < argc; i++)
        read_seed(argv[i], &seeds[seed_count++]);
    FILE *kept = fopen("input", "wb");
    REQUIRE(kept);
    for (size_t i = 0; i < seed_count; i++)
        try_input(kept, &seeds[i]);

    fuzz_accepted = 0;
    uint64_t runs = strtoull(argv[1], NULL, 10);
    for (uint64_t run = 0; run < runs; run++) {
        input mutant = seeds[below(seed_count)];
        for (size_t changes = 1 + below(4); changes > 0; changes--)
            mutate(&mutant);
        try_input(kept, &mutant);
    }
    fclose(kept);
    printf("%" PRIu64 " of %" PRIu64 " mutations were accepted\n", fuzz_accepted, runs);
    /* Otherwise the seeds no longer lead past the first refusal. */
    REQUIRE(fuzz_accepted >= runs / 100);
    return 0;
}
