AC_PREREQ([2.69])
AC_INIT([Ashlar], [1.0.0], [], [ashlar])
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

dnl The command's readers, whose libraries have no pkg-config files. Both also need zlib.
dnl ASHLAR_READER(NAME, option, header, library, a call into it, what it is for)
AC_DEFUN([ASHLAR_READER], [
    AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $6])], [], [with_$2=check])
    AS_IF([test "$with_$2" != no], [
        AC_MSG_CHECKING([for lib$4 and zlib])
        kept_CPPFLAGS=$CPPFLAGS kept_LIBS=$LIBS
        CPPFLAGS="$CPPFLAGS $$1_CPPFLAGS" LIBS="-l$4 -lz $LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <zlib.h>
            #include <$3>]], [[$5; return !zlibVersion();]])], [with_$2=yes],
            [AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([not found])], [with_$2=no])])
        CPPFLAGS=$kept_CPPFLAGS LIBS=$kept_LIBS
        AC_MSG_RESULT([$with_$2])])
    AS_IF([test "$with_$2" = yes], [AC_DEFINE([HAVE_$1]) VOLUME_LIBS="-l$4 ${VOLUME_LIBS:--lz}"])
    AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])])

AC_ARG_VAR([NIFTI_CPPFLAGS], [where nifti2_io.h is; by default -isystem /usr/include/nifti])
: "${NIFTI_CPPFLAGS=-isystem /usr/include/nifti}"
ASHLAR_READER([NIFTI], [nifti], [nifti2_io.h], [nifti2], [nifti_set_debug_level(0)], [NIfTI files])
ASHLAR_READER([TEEM], [teem], [teem/nrrd.h], [teem], [nrrdNuke(0)], [NRRD files])
AC_SUBST([VOLUME_LIBS])
AM_CONDITIONAL([HAVE_VOLUMES], [test -n "$VOLUME_LIBS"])

AC_CONFIG_FILES([Makefile lib/ashlar.pc lib/gl/ashlar-gl.pc lib/mpi/ashlar-mpi.pc])
AC_OUTPUT
