/* Compilers' logs, with the user's own file names and line numbers. */
#include "lib/program/build_log.h"

#include <stdlib.h>
#include <string.h>

#define UNNAMED "<kernel>:"
#define DIRECTIVE "#line "

static void add_position(ashlar_text *text, const char *source, long counted)
{
    const char *name = "<kernel>\"";
    long line = 1;
    for (const char *end; counted > 1 && (end = strchr(source, '\n'));
         counted--, source = end + 1) {
        line++;
        if (strncmp(source, DIRECTIVE, strlen(DIRECTIVE)) != 0)
            continue;
        char *rest;
        line = strtol(source + strlen(DIRECTIVE), &rest, 10) & INT32_MAX;
        name = rest[0] == ' ' && rest[1] == '"' ? rest + 2 : name;
    }
    ashlar_text_add(text, "%.*s:%ld", (int)strcspn(name, "\"\n"), name, line);
}

void ash_build_log_renumber(ashlar_text *text, const char *log, const char *source)
{
    for (const char *at; (at = strstr(log, UNNAMED));) {
        ashlar_text_add(text, "%.*s", (int)(at - log), log);
        char *rest;
        add_position(text, source, strtol(at + strlen(UNNAMED), &rest, 10));
        log = rest;
    }
    ashlar_text_add(text, "%s", log);
}
