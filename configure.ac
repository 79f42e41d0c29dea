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
AC_SEARCH_LIBS([sqrt], [m])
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
ASHLAR_OPTIONAL([PNG], [png], [libpng], [the volume renderer example])
ASHLAR_OPTIONAL([MPI], [mpi], [mpi-c], [libashlar-mpi])

AC_CONFIG_FILES([Makefile lib/ashlar.pc])
AC_OUTPUT
