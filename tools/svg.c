/* Writing SVG pictures, which appear whole or not at all. */
#include "tools/svg.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SWATCH 11.0

static void cover(svg *picture, double x, double y)
{
    picture->width = fmax(picture->width, x + SVG_MARGIN);
    picture->height = fmax(picture->height, y + SVG_MARGIN);
}

void svg_rect(svg *picture, double x, double y, double width, double height, const char *fill,
              const char *stroke)
{
    fprintf(picture->body,
            "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"%s\" stroke=\"%s\"/>\n", x,
            y, width, height, fill, stroke);
    cover(picture, x + width, y + height);
}

double svg_text(svg *picture, double x, double y, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(picture->body, "<text x=\"%g\" y=\"%g\">", x, y);
    for (const char *at = text; *at;) {
        size_t bytes = command_character_bytes(at);
        if (strchr("<>&", *at))
            fprintf(picture->body, "&#%d;", *at);
        else
            fprintf(picture->body, "%.*s", bytes ? (int)bytes : 1, bytes ? at : "?");
        at += bytes ? bytes : 1;
        x += SVG_LETTER;
    }
    fputs("</text>\n", picture->body);
    cover(picture, x, y);
    return x;
}

double svg_legend(svg *picture, double x, double y, const char *fill, const char *meaning)
{
    svg_rect(picture, x, y - SWATCH + 1, SWATCH, SWATCH, fill, SVG_INK);
    return svg_text(picture, x + SWATCH + SVG_LETTER, y, "%s", meaning) + 2 * SVG_LETTER;
}

static void print_document(FILE *stream, const svg *picture, const char *body)
{
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\" font-family=\"monospace\" font-size=\"12\" fill=\"" SVG_INK
            "\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
            picture->width, picture->height, picture->width, picture->height, body);
}

/* A device or a pipe is written in place, since renaming would replace it. */
static ashlar_status save(const char *path, const svg *picture, const char *body)
{
    char target[PATH_MAX], draft[PATH_MAX + 32];
    struct stat status;
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const char *final = realpath(path, target) ? target : path;
    snprintf(draft, sizeof draft, "%s.%ld.part", final, (long)getpid());
    FILE *stream = special ? fopen(path, "w") : fopen(draft, "wx");
    if (stream) {
        print_document(stream, picture, body);
        bool written = !ferror(stream);
        if (fclose(stream) == 0 && written && (special || rename(draft, final) == 0))
            return ASHLAR_OK;
    }
    ashlar_fail(ASHLAR_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    if (stream && !special)
        remove(draft);
    return ASHLAR_ERROR_FILE;
}

ashlar_status svg_write(const char *path, ashlar_status (*draw)(svg *picture, void *user),
                        void *user)
{
    char *body = NULL;
    size_t length = 0;
    svg picture = {open_memstream(&body, &length)};
    if (!picture.body)
        return COMMAND_NO_MEMORY();
    ashlar_status status = draw(&picture, user);
    bool failed = ferror(picture.body);
    if ((fclose(picture.body) != 0 || failed || !body) && status == ASHLAR_OK)
        status = COMMAND_NO_MEMORY();
    if (status == ASHLAR_OK && path)
        status = save(path, &picture, body);
    else if (status == ASHLAR_OK)
        print_document(stdout, &picture, body);
    free(body);
    return status;
}
