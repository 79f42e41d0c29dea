/* The text of a NRRD header, as editors and other programs really save it. */
#include "lib/formats/nrrd/header.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* Compares with a word that has no blanks, and gives what follows it; or NULL. */
static const char *after_word(const char *text, const char *word)
{
    for (; *word; word++, text++) {
        text += strspn(text, BLANKS);
        if (tolower((unsigned char)*text) != *word)
            return NULL;
    }
    return text + strspn(text, BLANKS);
}

bool ashf_nrrd_is(const char *value, const char *word)
{
    const char *rest = after_word(value, word);
    return rest && !*rest;
}

const char *ashf_nrrd_value(const char *line, const char *field)
{
    const char *rest = after_word(line, field);
    return rest && rest[0] == ':' && rest[1] != '=' ? rest + 1 + strspn(rest + 1, BLANKS) : NULL;
}

const char *ashf_nrrd_find(const ashf_nrrd_header *header, const char *field)
{
    for (const char *line = header->lines; *line && line != header->list; line += strlen(line) + 1)
        if (ashf_nrrd_value(line, field))
            return ashf_nrrd_value(line, field);
    return NULL;
}

typedef struct scanner {
    FILE *file;
    char *text; /* the lines so far, then the latest */
    size_t kept_bytes;
    size_t room_bytes;
    uint64_t read_bytes;
    int number;
    bool bare_returns; /* lines end as on the classic Mac OS */
} scanner;

static ashlar_status make_room(scanner *scan, size_t line_bytes)
{
    if (scan->read_bytes > ASHF_NRRD_MAX_HEADER_BYTES)
        return ASHF_BAD_FILE("its header passes the limit of %zu bytes",
                             ASHF_NRRD_MAX_HEADER_BYTES);
    /* The line, its zero, and the empty line after it. */
    if (scan->kept_bytes + line_bytes + 3 <= scan->room_bytes)
        return ASHLAR_OK;
    char *text = realloc(scan->text, scan->room_bytes = 2 * scan->room_bytes + 1024);
    if (!text)
        return ASHF_NO_MEMORY();
    scan->text = text;
    return ASHLAR_OK;
}

/* The first line shows how lines end: the cells may begin with any byte. */
static bool ends_line(scanner *scan, int byte)
{
    if (byte == '\r' && scan->number == 1) {
        int next = ungetc(getc(scan->file), scan->file);
        scan->bare_returns = next != '\n' && next != '\r';
    }
    return byte == EOF || byte == (scan->bare_returns ? '\r' : '\n');
}

/* Reads a line and trims it. `*line` is NULL at the end of the file. */
static ashlar_status next_line(scanner *scan, char **line)
{
    size_t length = 0;
    int byte = 0;
    scan->number++;
    for (;;) {
        ASHF_TRY(make_room(scan, length));
        byte = getc(scan->file);
        scan->read_bytes += byte != EOF;
        if (ends_line(scan, byte))
            break;
        if (byte == 0 && scan->number == 1)
            return ASHF_BAD_FILE(
                "not a NRRD file: it is binary, or UTF-16; save a header as UTF-8");
        if (byte == 0)
            return ASHF_BAD_FILE("line %d of its header has a zero byte: it is damaged, or "
                                 "lacks the empty line before the cells",
                                 scan->number);
        if (length || !isspace(byte))
            scan->text[scan->kept_bytes + length++] = (char)byte;
    }
    if (ferror(scan->file))
        return ashf_fail_system(errno, "read it");
    *line = byte == EOF && !length ? NULL : scan->text + scan->kept_bytes;
    /* DOS ended a file with Ctrl-Z. */
    while (length && strchr(" \t\r\f\v\x1a", (*line)[length - 1]))
        length--;
    scan->text[scan->kept_bytes + length] = 0;
    return ASHLAR_OK;
}

static ashlar_status check_magic(const char *line)
{
    if (line && strncmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    if (!line || strncmp(line, "NRRD0", 5) != 0)
        return ASHF_BAD_FILE("not a NRRD file: it does not begin with a line such as NRRD0004");
    if (strcmp(line, "NRRD00.01") != 0 &&
        (strlen(line) != 8 || strcmp(line, "NRRD0001") < 0 || strcmp(line, "NRRD0005") > 0))
        return ASHF_BAD_FILE("it is %.20s, and NRRD0001 to NRRD0005 are read", line);
    return ASHLAR_OK;
}

static ashlar_status scan_lines(scanner *scan, bool detached, size_t *list_bytes)
{
    char *line = NULL;
    ASHF_TRY(next_line(scan, &line));
    ASHF_TRY(check_magic(line));
    for (;;) {
        ASHF_TRY(next_line(scan, &line));
        if (!line || (!*line && !detached))
            return ASHLAR_OK;
        if (!*line || (*line == '#' && !*list_bytes))
            continue;
        if (!*list_bytes && !strchr(line, ':'))
            return ASHF_BAD_FILE("line %d of its header, '%.60s', is no field", scan->number, line);
        scan->kept_bytes += strlen(line) + 1;
        const char *files = ashf_nrrd_value(line, "datafile");
        detached |= files != NULL;
        if (files && !*list_bytes && strncmp(files, "LIST", 4) == 0 && strchr(BLANKS, files[4]))
            *list_bytes = scan->kept_bytes;
    }
}

/* The cells would depend on which of the two counts. */
static ashlar_status check_repeats(const ashf_nrrd_header *header)
{
    static const char *const fields[] = {"type",   "dimension", "sizes",    "encoding",
                                         "endian", "lineskip",  "byteskip", "datafile"};
    for (const char *line = header->lines; *line && line != header->list;
         line += strlen(line) + 1) {
        for (size_t i = 0; i < ASHF_COUNT(fields); i++) {
            const char *value = ashf_nrrd_value(line, fields[i]);
            if (value && strcmp(value, ashf_nrrd_find(header, fields[i])) != 0)
                return ASHF_BAD_FILE("its header has a field twice: '%.60s', after '%.60s'", line,
                                     ashf_nrrd_find(header, fields[i]));
        }
    }
    return ASHLAR_OK;
}

ashlar_status ashf_nrrd_read_header(FILE *file, bool detached, ashf_nrrd_header *header)
{
    scanner scan = {file};
    size_t list_bytes = 0;
    ashlar_status status = scan_lines(&scan, detached, &list_bytes);
    *header = (ashf_nrrd_header){scan.text, NULL, scan.read_bytes};
    ASHF_TRY(status);
    scan.text[scan.kept_bytes] = 0;
    header->list = list_bytes ? scan.text + list_bytes : NULL;
    return check_repeats(header);
}

/* Ashlar's name, the one that is written, and the others with no blanks. */
static const char *const types[][8] = {
    {"i8", "int8", "signedchar", "int8_t"},
    {"u8", "uint8", "uchar", "unsignedchar", "uint8_t"},
    {"i16", "int16", "short", "shortint", "signedshort", "signedshortint", "int16_t"},
    {"u16", "uint16", "ushort", "unsignedshort", "unsignedshortint", "uint16_t"},
    {"i32", "int32", "int", "signedint", "int32_t"},
    {"u32", "uint32", "uint", "unsignedint", "uint32_t"},
    {"i64", "int64", "longlong", "longlongint", "signedlonglong", "signedlonglongint", "int64_t"},
    {"u64", "uint64", "ulonglong", "unsignedlonglong", "unsignedlonglongint", "uint64_t"},
    {"f32", "float"},
    {"f64", "double"},
    {"bool", "uint8"},
};

const ashlar_type *ashf_nrrd_type(const char *name)
{
    for (size_t i = 0; i < ASHF_COUNT(types); i++)
        for (const char *const *other = types[i] + 1; *other; other++)
            if (ashf_nrrd_is(name, *other))
                return ashlar_type_named(types[i][0]);
    return NULL;
}

const char *ashf_nrrd_type_name(const ashlar_type *type)
{
    for (size_t i = 0; i < ASHF_COUNT(types); i++)
        if (type == ashlar_type_named(types[i][0]))
            return types[i][1];
    return NULL;
}
