/* The table of the format. */
#include "lib/formats/format.h"

const ashf_format ashf_hdf5 = {0};
