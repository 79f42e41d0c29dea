/* Scanning the Python literals that a .npy header is made of. */
#include "lib/io/literal.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/text.h"

#include <inttypes.h>
#include <string.h>

bool ash_scan_accept(ash_scanner *scanner, const char *token)
{
    scanner->at += strspn(scanner->at, " \t\r\n");
    if (strncmp(scanner->at, token, strlen(token)) != 0)
        return false;
    scanner->at += strlen(token);
    return true;
}

ashlar_status ash_scan_refuse(const ash_scanner *scanner, const char *wanted)
{
    return ASH_FAIL(ASHLAR_ERROR_FILE,
                    "the header is malformed: expected %s at byte %td of its text", wanted,
                    scanner->at - scanner->start);
}

ashlar_status ash_scan_expect(ash_scanner *scanner, const char *token)
{
    return ash_scan_accept(scanner, token) ? ASHLAR_OK : ash_scan_refuse(scanner, token);
}

ashlar_status ash_scan_separator(ash_scanner *scanner, const char *bracket, bool *closed)
{
    bool comma = ash_scan_accept(scanner, ",");
    *closed = ash_scan_accept(scanner, bracket);
    return comma || *closed ? ASHLAR_OK : ash_scan_refuse(scanner, "a comma or a closing bracket");
}

ashlar_status ash_scan_string(ash_scanner *scanner, ash_quoted *string)
{
    *string = (ash_quoted){"", 0};
    ash_scan_accept(scanner, "u"); /* from Python 2 */
    char quote = *scanner->at;
    if (quote != '\'' && quote != '"')
        return ash_scan_refuse(scanner, "a string");
    const char *text = ++scanner->at;
    for (bool escaped = false; escaped || *scanner->at != quote; scanner->at++) {
        if ((unsigned char)*scanner->at < ' ')
            return ash_scan_refuse(scanner, "a closing quote");
        escaped = !escaped && *scanner->at == '\\';
    }
    *string = (ash_quoted){text, (int)(scanner->at++ - text)};
    return ASHLAR_OK;
}

bool ash_quoted_is(ash_quoted string, const char *word)
{
    return strlen(word) == (size_t)string.length && strncmp(string.text, word, strlen(word)) == 0;
}

static ashlar_status scan_count(ash_scanner *scanner, int64_t *count)
{
    size_t digits = strspn(scanner->at, "0123456789");
    if (digits == 0)
        return ash_scan_refuse(scanner, "an extent of 0 or more");
    uint64_t value = 0;
    for (size_t i = 0; i < digits; i++) {
        value = value * 10 + (uint64_t)(scanner->at[i] - '0');
        if (value > ASH_MAX_SIZE)
            return ASH_FAIL(ASHLAR_ERROR_FILE, "the extent %.*s overflows: the limit is %" PRIu64,
                            (int)ASH_MIN(digits, 40), scanner->at, ASH_MAX_SIZE);
    }
    scanner->at += digits;
    ash_scan_accept(scanner, "L"); /* from Python 2 */
    *count = (int64_t)value;
    return ASHLAR_OK;
}

ashlar_status ash_scan_extents(ash_scanner *scanner, int room, int64_t *extent, int *rank)
{
    *rank = 0;
    ASH_TRY(ash_scan_expect(scanner, "("));
    for (bool closed = ash_scan_accept(scanner, ")"); !closed; ++*rank) {
        int64_t count = 0;
        ASH_TRY(scan_count(scanner, &count));
        if (*rank < room)
            extent[*rank] = count;
        ASH_TRY(ash_scan_separator(scanner, ")", &closed));
    }
    return ASHLAR_OK;
}

void ash_print_extents(ashlar_text *text, int rank, const int64_t *extent)
{
    ashlar_text_add(text, "(");
    for (int axis = 0; axis < rank; axis++)
        ashlar_text_add(text, "%s%" PRId64, axis ? ", " : "", extent[axis]);
    ashlar_text_add(text, "%s)", rank == 1 ? "," : "");
}
