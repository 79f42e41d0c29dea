#!/bin/sh
# The heat example fails unless all its ways give the same bytes.
[ "${CK_EXCLUDE_TAGS:-}" != large ] || { echo 'Skipped: large tests are excluded' && exit 77; }
exec doc/examples/heat "${srcdir:-.}/doc/examples/heat.cl"
