/* Prints a dataset's geometry for the tests in Python: a line of tab-separated values an axis. */
#include <ashlar/formats.h>

#include <stdio.h>

int main(int count, char **arguments)
{
    ashlar_dataset *dataset = NULL;
    ashlar_dataset_info info = {sizeof info};
    if (count != 2 || ashlar_dataset_open(arguments[1], NULL, &dataset) != ASHLAR_OK ||
        ashlar_dataset_describe(dataset, &info) != ASHLAR_OK) {
        fprintf(stderr, "%s\n", ashlar_error_message());
        return 1;
    }
    for (int i = 0; info.geometry && i < info.shape.rank; i++) {
        const ashlar_axis *axis = &info.geometry->axes[i];
        printf("%s\t%s\t%.17g\t%.17g\n", axis->name, axis->unit, axis->spacing, axis->offset);
    }
    ashlar_dataset_release(dataset);
    return 0;
}
