/* Files for the tests of files, in a folder of their own. */
#include "tests/io/scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[32];

int scratch_count(void)
{
    int count = 0;
    DIR *names = opendir(".");
    for (const struct dirent *entry; names && (entry = readdir(names));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    if (names)
        closedir(names);
    return count;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static void enter(void)
{
    snprintf(folder, sizeof folder, "scratch-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave(void)
{
    ck_assert(chdir("..") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

TCase *scratch_case(Suite *suite, const char *name)
{
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, enter, leave);
    return tests;
}

static void put(const char *path, const char *mode, const void *data, size_t bytes)
{
    FILE *file = fopen(path, mode);
    ck_assert(file && (!bytes || fwrite(data, 1, bytes, file) == bytes) && fclose(file) == 0);
}

void scratch_write(const char *path, const void *data, size_t bytes)
{
    put(path, "wb", data, bytes);
}

void scratch_npy(const char *path, int version, const char *text, const void *data, size_t bytes)
{
    unsigned char start[12] = {0x93, 'N', 'U', 'M', 'P', 'Y', (unsigned char)version};
    size_t start_bytes = version == 1 ? 10 : 12;
    int spaces = (int)(63 - (start_bytes + strlen(text)) % 64);
    size_t length = strlen(text) + (size_t)spaces + 1;
    for (int i = 0; i < 4; i++)
        start[8 + i] = (unsigned char)(length >> 8 * i);
    char padding[65];
    snprintf(padding, sizeof padding, "%*s\n", spaces, "");
    put(path, "wb", start, start_bytes);
    put(path, "ab", text, strlen(text));
    put(path, "ab", padding, strlen(padding));
    put(path, "ab", data, bytes);
}

void scratch_expect(const char *path, size_t file_bytes, const void *ending, size_t bytes)
{
    char *held = test_allocate(file_bytes + 1);
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fread(held, 1, file_bytes + 1, file), file_bytes);
    fclose(file);
    ck_assert_msg(memcmp(held + file_bytes - bytes, ending, bytes) == 0, "%s differs", path);
    free(held);
}
