/* Parsing a subcommand's arguments, and printing its help. */
#include "tools/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPTIONS 48
#define FIRST_CODE (UCHAR_MAX + 1) /* of the options with no letter */

typedef struct parser {
    const option_row *rows[MAX_OPTIONS];
    struct option longs[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
    int count;
} parser;

static const option_row help_row = {"help", .help = "print this help", .letter = 'h'};

static void add_row(parser *table, const option_row *row)
{
    int code = row->letter ? row->letter : FIRST_CODE + table->count;
    if (row->letter)
        sprintf(strchr(table->letters, '\0'), "%c%s", row->letter, row->value ? ":" : "");
    table->longs[table->count] =
        (struct option){row->name, row->value ? required_argument : no_argument, NULL, code};
    table->rows[table->count++] = row;
}

static const option_row *find_row(const parser *table, int code)
{
    for (int i = 0; i < table->count; i++)
        if (table->longs[i].val == code)
            return table->rows[i];
    return NULL;
}

static void print_help(const char *name, const option_usage *usage, const parser *table)
{
    printf("Usage: ashlar %s %s\n\n%s\n\nOptions:\n", name, usage->synopsis, usage->about);
    for (int i = 0; i < table->count; i++) {
        const option_row *row = table->rows[i];
        int width = row->letter ? printf("  -%c, ", row->letter) : printf("  ");
        width += printf("--%s %s", row->name, row->value ? row->value : "");
        printf("%*s %s\n", width < 26 ? 26 - width : 0, "", row->help);
    }
    if (usage->more_help)
        usage->more_help();
}

ashlar_status option_read(const char *name, option_reader *reader, void *target, const char *text)
{
    ashlar_status status = reader(target, text);
    if (status != ASHLAR_OK)
        ashlar_fail(status, "--%s %s: %s", name, text ? text : "", ashlar_error_message());
    return status;
}

static ashlar_status refuse_option(const parser *table, char **argv)
{
    const option_row *row = find_row(table, optopt);
    if (row)
        return COMMAND_WRONG("--%s takes %s", row->name, row->value ? row->value : "no value");
    const char letter[] = {'-', (char)optopt, '\0'};
    return COMMAND_WRONG("unknown option '%s'; see 'ashlar %s --help'",
                         optopt ? letter : argv[optind - 1], argv[0]);
}

/* getopt_long() takes any start of a name, which a later release's options could make ambiguous. */
static ashlar_status check_spelling(const option_row *row, char **argv)
{
    const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (strcspn(typed + 2, "=") == strlen(row->name))
        return ASHLAR_OK;
    return COMMAND_WRONG("unknown option '%s'; did you mean --%s?", typed, row->name);
}

ashlar_status options_parse(int argc, char **argv, const option_usage *usage, char ***operands)
{
    parser table = {.letters = ":"}; /* the colon keeps getopt quiet */
    for (int group = 0; group < OPTIONS_MAX_GROUPS; group++)
        for (const option_row *row = usage->groups[group]; row && row->name; row++)
            add_row(&table, row);
    add_row(&table, &help_row);

    for (int code, named = -1;
         (code = getopt_long(argc, argv, table.letters, table.longs, &named)) != -1; named = -1) {
        const option_row *row = find_row(&table, code);
        if (!row)
            return refuse_option(&table, argv);
        if (named >= 0)
            COMMAND_TRY(check_spelling(row, argv));
        if (row == &help_row) {
            print_help(argv[0], usage, &table);
            exit(EXIT_SUCCESS);
        }
        COMMAND_TRY(option_read(row->name, row->read, row->target, optarg));
    }

    int wanted = usage->operand ? 1 : 0;
    if (argc - optind < wanted)
        return COMMAND_WRONG("%s needs %s; see 'ashlar %s --help'", argv[0], usage->operand,
                             argv[0]);
    if (argc - optind > wanted && !usage->any_operands)
        return COMMAND_WRONG("unexpected argument '%s'; see 'ashlar %s --help'",
                             argv[optind + wanted], argv[0]);
    if (operands)
        *operands = argv + optind;
    return ASHLAR_OK;
}
