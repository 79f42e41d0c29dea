/** @file
 * Ashlar: OpenCL arrays whose layout, pool and split are chosen at run time.
 *
 * | word | meaning |
 * | --- | --- |
 * | type | an element: a scalar, a vector or a plain struct |
 * | shape | 1 to 16 extents, slowest axis first. Coordinates come in this order everywhere |
 * | layout | a map from coordinates to a storage index |
 * | pool | a back end, which supplies memory, and the allocator that divides it |
 * | block | what a pool hands out |
 * | segment | one block of a shard's storage |
 * | shard | a box of an array on one device, with a halo of its neighbours' cells |
 * | array | a type, a shape and one or more shards |
 * | store | cells behind a table of functions, which an array may have instead of blocks |
 * | binding | an array given to a launch under a name |
 * | reach | which cells of a binding one cell of the launch touches |
 * | fence | a point that commands and the host can wait for |
 *
 * **Errors.** A call that can fail returns an ashlar_status, and ashlar_error_message() says why.
 *
 * **Arguments** come in one order: the object acted on, inputs, ashlar_async, outputs.
 *
 * **Ownership.** Release each handle that a call gives you with its `_release` function, at any
 * time and in any order: whatever still needs the object keeps it alive. Releasing NULL does
 * nothing. A context is the exception: releasing it frees everything made from it, and those
 * handles must not be used or released afterwards. Types, registries, layouts, stores, datasets and
 * tunings belong to no context. A block goes back to its pool, and text from a `char **` to `free`.
 * Pointers in an `_info` struct and raw OpenCL handles are lent, unless their comment says not.
 *
 * **Structs.** Calls copy their parameters. A struct that begins with `struct_size` may gain
 * members in later releases. The other ones that you fill in, such as shapes, boxes, reaches,
 * traversals and fields, are plain values that never change.
 *
 * **Names** that end in an underscore serve the headers themselves, and may change.
 *
 * **Threads.** Any thread may use any handle, also at the same time, until it is released.
 */
#ifndef ASHLAR_H
#define ASHLAR_H

#include <ashlar/array.h>
#include <ashlar/base.h>
#include <ashlar/context.h>
#include <ashlar/file.h>
#include <ashlar/kernel.h>
#include <ashlar/layout.h>
#include <ashlar/list.h>
#include <ashlar/move.h>
#include <ashlar/pool.h>
#include <ashlar/query.h>
#include <ashlar/queue.h>
#include <ashlar/share.h>
#include <ashlar/store.h>
#include <ashlar/tune.h>
#include <ashlar/type.h>

#endif
