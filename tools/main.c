/* The `ashlar` command: picks a subcommand. */
#include "tools/command.h"

#include <errno.h>
#include <string.h>

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"devices", command_devices, "list the OpenCL devices and their limits"},
    {"info", command_info, "describe a file, and what each layout would take"},
    {"convert", command_convert, "copy an array from one file format to another"},
    {"macros", command_macros, "print the macros that an array gives a kernel"},
    {"run", command_run, "run a kernel on arrays from files"},
    {"tune", command_tune, "measure which layouts suit a kernel and its data"},
    {"query", command_query, "map, filter and aggregate arrays from files"},
    {"show", command_show, "draw a layout or a pool's memory map"},
    {"bench", command_bench, "measure Ashlar against baselines"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: ashlar COMMAND [options]\n\n"
          "Runs OpenCL kernels on arrays in any layout, pool and split.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT(subcommands); i++)
        fprintf(stream, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\n'ashlar COMMAND --help' lists its options; 'ashlar --version' gives the version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < COMMAND_COUNT(subcommands); i++)
        if (!strcmp(argv[0], subcommands[i].name))
            return subcommands[i].run(argc, argv);
    if (!strcmp(argv[0], "--version"))
        printf("ashlar %s\n", ashlar_version());
    else if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h"))
        print_usage(stdout);
    else
        return command_report(COMMAND_WRONG("unknown command '%s'; see 'ashlar --help'", argv[0]));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 2;
    }
    int exit_status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_report(
            COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot write the results: %s", strerror(errno)));
    return exit_status;
}
