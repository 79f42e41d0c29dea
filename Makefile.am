# One build for the whole tree. Each folder lists its own files in a local.am.
ACLOCAL_AMFLAGS = -I .autotools

AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir) -I$(builddir) $(OPENCL_CFLAGS) $(CHECK_CFLAGS) \
	-D_XOPEN_SOURCE=700 -DCL_TARGET_OPENCL_VERSION=120
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffp-contract=off -Wall -Wextra -Wpedantic \
	-Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla \
	-Wno-missing-field-initializers

include_HEADERS = include/ashlar.h
pkginclude_HEADERS = \
	include/ashlar/array.h \
	include/ashlar/base.h \
	include/ashlar/context.h \
	include/ashlar/file.h \
	include/ashlar/kernel.h \
	include/ashlar/layout.h \
	include/ashlar/list.h \
	include/ashlar/move.h \
	include/ashlar/pool.h \
	include/ashlar/query.h \
	include/ashlar/queue.h \
	include/ashlar/share.h \
	include/ashlar/store.h \
	include/ashlar/tune.h \
	include/ashlar/type.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/ashlar.pc

# The library's objects, which tests link directly to reach what is hidden.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(OPENCL_LIBS)

# Libtool's current:revision:age. A release that adds to the interface raises current and age and
# runs `make update-abi`. None may remove or change anything in tests/release/abi/.
LIBRARY_VERSION = 1:0:1

lib_LTLIBRARIES = libashlar.la
libashlar_la_SOURCES =
libashlar_la_LIBADD = libcore.la
libashlar_la_LDFLAGS = -version-info $(LIBRARY_VERSION)

# NAME.cl becomes NAME.inc: its bytes and a zero, to include in a char array's initialiser.
EMBEDDED_CL =
BUILT_SOURCES = $(EMBEDDED_CL:.cl=.inc)
SUFFIXES = .cl .inc
.cl.inc:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { od -An -v -td1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } >$@

# The cases of `ashlar bench`, which each folder adds for what it does.
BENCH_SOURCES =
BENCH_CASES =

noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/fixtures.c tests/support/support.c \
	tests/support/support.h
LDADD = tests/libsupport.la libcore.la $(CHECK_LIBS)
TESTS =
TEST_EXTENSIONS = .sh
TOOL_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = LICENSE README.md $(EMBEDDED_CL)

# The longest tests come first, so that a parallel run does not end on one of them alone.
include tests/local.am
include lib/base/local.am
include lib/layout/local.am
include lib/source/local.am
include lib/codegen/local.am
include lib/device/local.am
include lib/schedule/local.am
include lib/program/local.am
include lib/pool/local.am
include lib/array/local.am
include lib/move/local.am
include lib/move/kernels/local.am
include lib/spread/local.am
include lib/launch/local.am
include lib/io/local.am
include lib/query/local.am
include lib/sparse/local.am
include lib/validate/local.am
include lib/share/local.am
include lib/team/local.am
include lib/mpi/local.am
include lib/formats/local.am
include lib/tune/local.am
include tools/local.am
include lib/gl/local.am
include doc/local.am
include doc/install.am
include python/local.am
include tests/fuzz/local.am
include tests/tools/local.am
include tests/release/local.am
