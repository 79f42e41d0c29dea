/* For references.py: saves each file that it is given as FILE.out, or prints why it cannot. */
#include <ashlar/formats.h>

#include <limits.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    ashlar_context *context = NULL;
    if (ashlar_context_create(NULL, &context) != ASHLAR_OK) {
        puts(ashlar_error_message());
        return 1;
    }
    for (int i = 1; i < argc; i++) {
        char output[PATH_MAX];
        snprintf(output, sizeof output, "%s.out", argv[i]);
        ashlar_array *array = NULL;
        ashlar_dataset *file = NULL;
        if (ashlar_dataset_open(argv[i], NULL, &file) != ASHLAR_OK ||
            ashlar_dataset_load(file, context, NULL, &array) != ASHLAR_OK ||
            ashlar_file_save(array, output, NULL) != ASHLAR_OK)
            puts(ashlar_error_message());
        ashlar_array_release(array);
        ashlar_dataset_release(file);
    }
    ashlar_context_release(context);
    return 0;
}
