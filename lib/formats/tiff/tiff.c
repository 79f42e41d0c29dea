/* The table of the format TIFF. */
#include "lib/formats/tiff/shared.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef ashlar_status dialect(tiff_search *search);

/* Finds the first dialect that the file speaks, in tifffile's order, and searches by it. */
static ashlar_status search_file(tiff_search *search, dialect **spoken)
{
    static dialect *const dialects[] = {ashf_tiff_find_shaped, ashf_tiff_find_ome,
                                        ashf_tiff_find_imagej, ashf_tiff_find_metamorph,
                                        ashf_tiff_find_plain};
    tiff_file *file = search->file;
    for (size_t i = 0; search->count == 0 && i < ASHF_COUNT(dialects); i++) {
        *spoken = dialects[i];
        ASHF_TRY(ashf_tiff_go(&file->handle, file->pages[0].offset_bytes, 0));
        ASHF_TRY(dialects[i](search));
    }
    return ASHLAR_OK;
}

/* Planes are read later, when the working folder may be another. A link stays one, since the other
 * files of an OME-TIFF lie beside it. */
static ashlar_status make_absolute(const char *path, char *absolute)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && !realpath(".", folder))
        return ashf_fail_system(errno, "find its folder");
    if (snprintf(absolute, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path) >= PATH_MAX)
        return ashf_fail_system(ENAMETOOLONG, "open it");
    return ASHLAR_OK;
}

static ashlar_status list_series(tiff_file *file, FILE *lines)
{
    /* A dialect may give up part of the way, so it is chosen before anything is printed. */
    dialect *spoken = NULL;
    tiff_search trial = {file, .wanted = TIFF_PAGES_NAME};
    ASHF_TRY(search_file(&trial, &spoken));
    ASHF_TRY(ashf_tiff_go(&file->handle, file->pages[0].offset_bytes, 0));
    /* It comes first so that it is seen among thousands. */
    if (trial.count > 1 && file->kind_count == 1)
        fputs("/" TIFF_PAGES_NAME "\n", lines);
    return spoken(&(tiff_search){file, lines, ""});
}

static ashlar_status list_tiff(const char *path, FILE *lines)
{
    char absolute[PATH_MAX];
    ASHF_TRY(make_absolute(path, absolute));
    tiff_file file;
    ashlar_status status = ashf_tiff_file_open(&file, absolute);
    if (status == ASHLAR_OK)
        status = list_series(&file, lines);
    ashf_tiff_file_close(&file);
    return status;
}

static ashlar_status find_series(const ashf_path *path, tiff_search *search)
{
    if (strcmp(path->inner, TIFF_PAGES_NAME) == 0) {
        search->wanted = "";
        return ashf_tiff_find_pages(search);
    }
    dialect *spoken;
    ASHF_TRY(search_file(search, &spoken));
    if (!*path->inner && search->full_count > 1)
        return ashf_refuse_several(&ashf_tiff, path->file);
    if (!search->found.planes)
        return ashf_say_where(ashf_refuse_several(&ashf_tiff, path->file), "/%s is not there",
                              path->inner);
    return ASHLAR_OK;
}

static ashlar_status open_tiff(const ashf_path *path, ashf_array *array)
{
    char absolute[PATH_MAX];
    ASHF_TRY(make_absolute(path->file, absolute));
    tiff_file file;
    tiff_search search = {&file, .wanted = path->inner};
    ashlar_status status = ashf_tiff_file_open(&file, absolute);
    if (status == ASHLAR_OK)
        status = find_series(path, &search);
    if (status == ASHLAR_OK)
        status = ashf_tiff_open_series(&file, &search.found, array);
    ashf_tiff_series_free(&search.found);
    ashf_tiff_file_close(&file);
    return status;
}

const ashf_format ashf_tiff = {
    .open = open_tiff,
    .list = list_tiff,
    .check = ashf_tiff_check,
    .create = ashf_tiff_create,
};
