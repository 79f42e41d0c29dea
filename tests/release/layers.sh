#!/bin/sh
# The `layers` stage of CI refuses an include against the folders' order, and a ring.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

# layers FILE:INCLUDED...: checks a tree of just those includes, whose paths are below lib/.
layers() {
    rm -rf lib && mkdir -p lib/base lib/pool
    for pair; do echo "#include \"lib/${pair#*:}\"" >>"lib/${pair%:*}"; done
    awk -f "$top/.ci/layers.awk" lib/*/* >&2
}

layers pool/a.c:pool/a.h pool/a.c:pool/b.h pool/a.h:pool/c.h pool/b.h:pool/c.h pool/c.h:base/d.h

exits 1 'lib/base may not use lib/pool/a.h' layers base/d.c:pool/a.h
exits 1 'in a ring' layers pool/a.h:pool/b.h pool/b.h:pool/a.h
# No header reaches itself here, but the modules do.
exits 1 'in a ring' layers pool/a.c:pool/b.h pool/b.c:pool/c.h pool/c.h:pool/a.h
for module in a b c; do mentions stderr "lib/pool/$module"; done
