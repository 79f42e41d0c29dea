/* Textures: a copy of an array as an OpenCL image, which a device can interpolate in hardware. It
 * lasts as long as the shard, and is outside the pools. Both calls are for a job that uses it. */
#ifndef ASH_MOVE_TEXTURE_H
#define ASH_MOVE_TEXTURE_H

#include "lib/array/array.h"

/* Gives a store its shard's `image`, unless it has one or its device, type, shape or budget allow
 * none. */
ashlar_status ash_texture_create(ash_store *store);

/* Brings that image up to date. Commands that read the first segment then follow this. */
ashlar_status ash_texture_refresh(ash_run *run, ash_store *store);

#endif
