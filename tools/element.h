/* Reading and printing the numbers in host memory, whatever their type. */
#ifndef ASHLAR_TOOLS_ELEMENT_H
#define ASHLAR_TOOLS_ELEMENT_H

#include "tools/command.h"

/* Component `i` of a run of scalars or vectors. */
double element_component(const ashlar_type_info *type, const void *data, size_t i);

/* Prints a scalar or vector on a line, with the fewest digits that read back as the same value. */
void element_print(const ashlar_type_info *type, const void *element);

#endif
