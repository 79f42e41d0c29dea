/* Scanning the Python literals that a .npy header is made of. */
#ifndef ASH_IO_LITERAL_H
#define ASH_IO_LITERAL_H

#include <ashlar/layout.h>

/* The text ends with a zero. Every call first skips white space. */
typedef struct ash_scanner {
    const char *start;
    const char *at;
    bool utf8; /* else Latin-1 */
} ash_scanner;

/* What lies between a string's quotes, with its escapes as written. */
typedef struct ash_quoted {
    const char *text;
    int length;
} ash_quoted;

/* Steps over `token` if it comes next. */
bool ash_scan_accept(ash_scanner *scanner, const char *token);

ashlar_status ash_scan_expect(ash_scanner *scanner, const char *token);

/* Fails, saying what was wanted and where. */
ashlar_status ash_scan_refuse(const ash_scanner *scanner, const char *wanted);

/* After an item of a list: steps over a comma, the closing bracket, or both. */
ashlar_status ash_scan_separator(ash_scanner *scanner, const char *bracket, bool *closed);

ashlar_status ash_scan_string(ash_scanner *scanner, ash_quoted *string);

bool ash_quoted_is(ash_quoted string, const char *word);

/* A tuple of counts. `rank` counts them all, but only `room` are stored. */
ashlar_status ash_scan_extents(ash_scanner *scanner, int room, int64_t *extent, int *rank);

/* Appends a tuple as Python prints it. */
void ash_print_extents(ashlar_text *text, int rank, const int64_t *extent);

#endif
