#!/bin/sh
# The heat example fails unless all its ways give the same bytes.
exec doc/examples/heat "${srcdir:-.}/doc/examples/heat.cl"
