/* Answers that only a device's compiler has, such as what a type is. */
#ifndef ASH_PROGRAM_ANSWER_H
#define ASH_PROGRAM_ANSWER_H

#include "lib/program/program.h"

/* Runs one item of a kernel whose only parameter is a buffer of `bytes`, and reads that. It waits
 * for no other command and takes nothing from the pools, so a job may call it. */
ashlar_status ash_kernel_answer(ash_kernel *kernel, void *answer, size_t bytes);

#endif
