/** @file
 * Arrays in `.npy` and raw files.
 */
#ifndef ASHLAR_FILE_H
#define ASHLAR_FILE_H

#include <ashlar/array.h>

#endif
