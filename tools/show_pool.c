/* Drawing a pool's dump: a bar for each slab, with its blocks in place. */
#include "tools/show.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES 1024
#define MAX_SLABS 1000 /* that are drawn; the totals count them all */
#define BAR_WIDTH 720.0
#define BAR_HEIGHT 22.0
#define NARROWEST_BORDERED 4.0

static const struct state {
    const char *name, *colour, *meaning;
} states[] = {
    {"live", SVG_BLUE, "in use"},
    {"fixed", SVG_GREEN, "in use, cannot move"},
    {"pending", SVG_ORANGE, "freed, commands pending"},
};

typedef struct map {
    svg *picture;
    double y; /* below what has been drawn */
    bool in_pool;
    uint64_t slabs, blocks;
    uint64_t slab_bytes;
    uint64_t free_from; /* in the slab, past its last block */
    double reserved_bytes, used_bytes;
} map;

/* Steps past a word and the blanks after it. */
static bool take_word(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (strcspn(*at, " \t") != length || strncmp(*at, word, length) != 0)
        return false;
    *at += length + strspn(*at + length, " \t");
    return true;
}

static bool take_number(const char **at, uint64_t *number)
{
    size_t length = strspn(*at, "0123456789");
    errno = 0;
    *number = strtoull(*at, NULL, 10);
    bool whole = length && length == strcspn(*at, " \t") && !errno;
    *at += length + strspn(*at + length, " \t");
    return whole;
}

static void end_pool(map *self)
{
    if (!self->in_pool)
        return;
    svg_text(self->picture, SVG_MARGIN, self->y += SVG_LINE,
             "%" PRIu64 " blocks take %s of %s in %" PRIu64 " slabs%s", self->blocks,
             command_size((uint64_t)fmin(self->used_bytes, 0x1p63)).text,
             command_size((uint64_t)fmin(self->reserved_bytes, 0x1p63)).text, self->slabs,
             self->slabs > MAX_SLABS ? ", of which the first are shown" : "");
    *self = (map){self->picture, self->y + SVG_LINE / 2};
}

static ashlar_status draw_pool(map *self, const char *at)
{
    const char *kind = at;
    int length = (int)strcspn(kind, " \t");
    uint64_t budget;
    at += length + (int)strspn(at + length, " \t");
    if (!take_number(&at, &budget))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "expected 'pool KIND BUDGET'");
    end_pool(self);
    self->in_pool = true;
    svg_text(self->picture, SVG_MARGIN, self->y += SVG_LINE, "pool '%.*s', budget: %s", length,
             kind, budget ? command_size(budget).text : "none");
    return ASHLAR_OK;
}

static ashlar_status draw_slab(map *self, const char *at)
{
    uint64_t device;
    if (!self->in_pool || !take_number(&at, &device) || !take_number(&at, &self->slab_bytes) ||
        !self->slab_bytes)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "expected 'slab DEVICE BYTES', after a pool");
    self->free_from = 0;
    self->reserved_bytes += (double)self->slab_bytes;
    if (++self->slabs > MAX_SLABS)
        return ASHLAR_OK;
    self->y += SVG_LINE / 2 + BAR_HEIGHT;
    svg_rect(self->picture, SVG_MARGIN, self->y - BAR_HEIGHT, BAR_WIDTH, BAR_HEIGHT, SVG_GREY,
             SVG_INK);
    svg_text(self->picture, SVG_MARGIN + BAR_WIDTH + SVG_LETTER, self->y - BAR_HEIGHT / 3,
             "%s, device %" PRIu64, command_size(self->slab_bytes).text, device);
    return ASHLAR_OK;
}

/* The name and the size if both fit, else as much of the name as does. */
static void draw_label(const map *self, double x, double width, const char *name, uint64_t bytes)
{
    int length = (int)(width / SVG_LETTER) - 1;
    char label[MAX_LINE_BYTES];
    int whole = snprintf(label, sizeof label, "%s %s", name, command_size(bytes).text);
    length = whole <= length ? whole : (int)fmin(length, (double)strlen(name));
    while (length > 0 && (label[length] & 0xc0) == 0x80) /* within a character */
        length--;
    if (length > 0)
        svg_text(self->picture, x + SVG_LETTER / 2, self->y - BAR_HEIGHT / 3, "%.*s", length,
                 label);
}

static ashlar_status draw_block(map *self, const char *at)
{
    uint64_t offset, bytes;
    const struct state *state = states, *end = states + COMMAND_COUNT(states);
    bool numbers = take_number(&at, &offset) && take_number(&at, &bytes);
    while (state < end && !take_word(&at, state->name))
        state++;
    if (!self->slabs || !numbers || state == end)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE,
                            "expected 'block OFFSET BYTES live|fixed|pending NAME', after a slab");
    if (offset < self->free_from || offset > self->slab_bytes || bytes > self->slab_bytes - offset)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE,
                            "%" PRIu64 " bytes at %" PRIu64 " are not within the slab's free part, "
                            "from %" PRIu64 " to %" PRIu64,
                            bytes, offset, self->free_from, self->slab_bytes);
    self->free_from = offset + bytes;
    self->used_bytes += (double)bytes;
    self->blocks++;
    if (self->slabs > MAX_SLABS)
        return ASHLAR_OK;
    double scale = BAR_WIDTH / (double)self->slab_bytes;
    double x = SVG_MARGIN + scale * (double)offset, width = scale * (double)bytes;
    svg_rect(self->picture, x, self->y - BAR_HEIGHT, fmax(width, 1), BAR_HEIGHT, state->colour,
             width < NARROWEST_BORDERED ? "none" : SVG_INK);
    draw_label(self, x, width, at, bytes);
    return ASHLAR_OK;
}

/* Lines that start with other words are a later release's, or a log's. */
static ashlar_status draw_line(map *self, const char *at)
{
    for (size_t i = 0; i < strcspn(at, " \t"); i++)
        if (!isgraph((unsigned char)at[i]))
            return COMMAND_FAIL(ASHLAR_ERROR_FILE, "its first word has the stray byte 0x%02x",
                                (unsigned char)at[i]);
    if (take_word(&at, "ashlar-pool") && !take_word(&at, "1"))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "the dump's version is '%.20s', not 1", at);
    if (take_word(&at, "pool"))
        return draw_pool(self, at);
    if (take_word(&at, "slab"))
        return draw_slab(self, at);
    return take_word(&at, "block") ? draw_block(self, at) : ASHLAR_OK;
}

ashlar_status show_pool(svg *picture, FILE *dump, const char *path)
{
    static const char mark[] = "\xef\xbb\xbf"; /* which some editors put first */
    map self = {picture, SVG_MARGIN - SVG_LINE / 2};
    char line[MAX_LINE_BYTES];
    bool begun = false;
    for (uint64_t number = 1; fgets(line, sizeof line, dump); number++) {
        const char *at = line + (strncmp(line, mark, strlen(mark)) ? 0 : strlen(mark));
        for (size_t end = strlen(line); end > 0 && isspace((unsigned char)line[end - 1]); end--)
            line[end - 1] = '\0';
        at += strspn(at, " \t");
        const char *header = at;
        begun |= take_word(&header, "ashlar-pool");
        if (begun && draw_line(&self, at) != ASHLAR_OK)
            return COMMAND_FAIL(ASHLAR_ERROR_FILE, "%s:%" PRIu64 ": %s", path, number,
                                ashlar_error_message());
    }
    if (ferror(dump))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "%s: %s", path, strerror(errno));
    if (!self.in_pool)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE,
                            "%s is no pool's dump: that is UTF-8 text with the lines "
                            "'ashlar-pool 1' and 'pool KIND BUDGET'",
                            path);
    end_pool(&self);
    double x = SVG_MARGIN, y = self.y + SVG_LINE;
    for (size_t i = 0; i < COMMAND_COUNT(states); i++)
        x = svg_legend(picture, x, y, states[i].colour, states[i].meaning);
    svg_legend(picture, x, y, SVG_GREY, "free");
    return ASHLAR_OK;
}
