AC_INIT([tftop], [1.0.0])
AC_CONFIG_SRCDIR([src/main.c])
AS_CASE([${host_alias:-$(uname -s)}], [*[[Ll]]inux*], [],
  [AC_MSG_ERROR([tftop runs only on Linux. Install it on the machine that has the logs, and use it through ssh.])])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG

AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing (Debian: protobuf-c-compiler)])])
AC_CHECK_PROGS([MANDOC], [mandoc])
AS_IF([test -z "$MANDOC"], [AC_MSG_ERROR([mandoc is missing (Debian: mandoc)])])

core_modules='libprotobuf-c libpcre2-8 zlib libutf8proc json-c libpng libjpeg snappy yaml-0.1 sqlite3 minizip'
PKG_CHECK_MODULES([CORE], [$core_modules])
PKG_CHECK_MODULES([CURSES], [ncursesw])
PKG_CHECK_MODULES_STATIC([STATIC], [$core_modules ncursesw])
dnl These have no pkg-config file.
AC_SEARCH_LIBS([csv_parse], [csv], [], [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])
AC_SEARCH_LIBS([u16_mbtouc], [unistring], [], [AC_MSG_ERROR([libunistring is missing (Debian: libunistring-dev)])])
dnl libhdf5's shared library brings in libcurl and some 30 others, which would slow down every start. So its archive is
dnl linked instead, wherever that links on its own.
PKG_CHECK_MODULES([HDF5], [hdf5-serial], [], [PKG_CHECK_MODULES([HDF5], [hdf5], [],
  [AC_CHECK_LIB([hdf5], [H5open], [HDF5_LIBS=-lhdf5], [AC_MSG_ERROR([libhdf5 is missing (Debian: libhdf5-dev)])])])])
hdf5_archive="$(echo "$HDF5_LIBS" | sed 's/-lhdf5/-l:libhdf5.a/') -lsz -laec -lz -ldl -lm"
other_libs=$LIBS
LIBS="$hdf5_archive $LIBS"
AC_CHECK_FUNC([H5Fopen], [HDF5_LIBS=$hdf5_archive])
LIBS=$other_libs
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
