AC_PREREQ([2.69])
AC_INIT([Ashlar], [1.1.0], [], [ashlar])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_MACRO_DIR([.autotools])
AC_CONFIG_SRCDIR([include/ashlar.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT
PKG_PROG_PKG_CONFIG

AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
dnl With -Werror, a search for sqrt would fail on the compiler's built-in one.
LIBS="-lm $LIBS"
PKG_CHECK_MODULES([OPENCL], [OpenCL], [],
    [AC_MSG_ERROR([install the OpenCL ICD loader and headers (Debian: ocl-icd-opencl-dev)])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
    [have_check=no; AC_MSG_WARN([Check is missing, so 'make check' will fail])])

dnl ASHLAR_OPTIONAL(NAME, option, pkg-config module, what it is for)
AC_DEFUN([ASHLAR_OPTIONAL], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $4])], [], [with_$2=check])
    AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [with_$2=yes],
        [AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([$3 was not found])], [with_$2=no])])])
    AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])])

ASHLAR_OPTIONAL([CLBLAST], [clblast], [clblast], [the CLBlast example])
ASHLAR_OPTIONAL([PNG], [png], [libpng], [the examples that draw])
ASHLAR_OPTIONAL([GL], [gl], [egl opengl], [libashlar-gl])
ASHLAR_OPTIONAL([MPI], [mpi], [mpi-c], [libashlar-mpi])
dnl Our warnings are not for MPI's own headers.
AC_SUBST([MPI_SYSTEM_CFLAGS], [$(echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem /g')])

dnl ASHLAR_FORMAT(NAME, option, pkg-config modules, other libraries, their header, a call into them)
AC_DEFUN([ASHLAR_FORMAT], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out that format of files])], [],
        [with_$2=check])
    found=no
    AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [found=yes], [found=no])])
    m4_ifval([$4], [AS_IF([test $found = yes], [
        AC_MSG_CHECKING([for $4])
        kept_CPPFLAGS=$CPPFLAGS kept_LIBS=$LIBS
        CPPFLAGS="$CPPFLAGS $$1_CPPFLAGS" LIBS="$4 $$1_LIBS $LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$5>]], [[$6;]])], [], [found=no])
        CPPFLAGS=$kept_CPPFLAGS LIBS=$kept_LIBS
        AC_MSG_RESULT([$found])])])
    AS_IF([test $found = yes], [
        AC_DEFINE([HAVE_$1])
        $1_LIBS="$4 $$1_LIBS"
        $1_CFLAGS=$(echo " $$1_CFLAGS" | sed 's/ -I/ -isystem /g')],
        [test "$with_$2" = yes], [AC_MSG_ERROR([--with-$2 needs $3 $4])],
        [$1_LIBS= $1_CFLAGS=])
    with_$2=$found
    AM_CONDITIONAL([HAVE_$1], [test $found = yes])])

AC_ARG_VAR([NIFTI_CPPFLAGS], [where nifti2_io.h is; by default -isystem /usr/include/nifti])
: "${NIFTI_CPPFLAGS=-isystem /usr/include/nifti}"
dnl Release 1.0 called --without-nrrd this.
AC_ARG_WITH([teem], [], [test "$withval" != no || with_nrrd=no])
dnl Debian's plain hdf5 may be a build for MPI.
PKG_CHECK_EXISTS([hdf5-serial], [hdf5=hdf5-serial], [hdf5=hdf5])
ASHLAR_FORMAT([NIFTI], [nifti], [zlib], [-lnifti2], [nifti2_io.h], [nifti_set_debug_level(0)])
ASHLAR_FORMAT([NRRD], [nrrd], [zlib], [-lbz2], [bzlib.h], [BZ2_bzlibVersion()])
ASHLAR_FORMAT([ZARR], [zarr], [json-c blosc libzstd zlib liblzma liblz4], [-lbz2], [bzlib.h],
    [BZ2_bzlibVersion()])
ASHLAR_FORMAT([TIFF], [tiff], [libtiff-4 >= 4.5 expat json-c zlib])
ASHLAR_FORMAT([HDF5], [hdf5], [$hdf5 json-c zlib liblzf])
AM_CONDITIONAL([HAVE_GZIP_FORMATS], [test "$with_nifti" = yes || test "$with_nrrd" = yes])

AC_CONFIG_FILES([Makefile lib/ashlar.pc lib/formats/ashlar-formats.pc lib/gl/ashlar-gl.pc
    lib/mpi/ashlar-mpi.pc])
AC_OUTPUT
