AC_PREREQ([2.69])
AC_INIT([Ashlar], [0.1.0], [], [ashlar])
AC_CONFIG_SRCDIR([shared/types.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl The kernels rely on the vectoriser, which -O2 leaves mostly off.
: "${CFLAGS=-O3 -g1}"
AC_PROG_CC
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_CHECK_PROG([BISON], [bison], [bison])
AC_CHECK_PROG([RE2C], [re2c], [re2c])
AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
AS_IF([test -z "$BISON" || test -z "$RE2C" || test -z "$PROTOC_C"],
    [AC_MSG_ERROR([bison, re2c and protoc-c are required])])

PKG_CHECK_MODULES([CLIENT], [libcurl >= 7.87 libcjson liblz4])
PKG_CHECK_MODULES([ODBC], [odbc odbcinst])
PKG_CHECK_MODULES([SERVER], [libmicrohttpd libprotobuf-c openssl sqlite3 libzstd zlib libxxhash libutf8proc libpcre2-8 libedit libzip expat snappy rdkafka])
PKG_CHECK_MODULES([CMOCKA], [cmocka])
AC_CHECK_HEADER([roaring/roaring.h], [], [AC_MSG_ERROR([CRoaring is required])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
WARNING_CFLAGS="$WARNING_CFLAGS -Wno-missing-field-initializers -Wno-format-nonliteral"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizer],
    [AS_HELP_STRING([--enable-sanitizer=LIST], [build with -fsanitize=LIST, such as address,undefined or thread])])
AS_IF([test -n "$enable_sanitizer" && test "$enable_sanitizer" != no],
    [SANITIZER_CFLAGS="-fsanitize=$enable_sanitizer -fno-sanitize-recover=all -fno-omit-frame-pointer"
     AC_DEFINE([ASHLAR_SANITIZED], [1])],
    [AC_CHECK_LIB([mimalloc], [mi_malloc], [ALLOCATOR_LIBS=-lmimalloc], [AC_MSG_ERROR([mimalloc is required])])])
AC_SUBST([SANITIZER_CFLAGS])
AC_SUBST([ALLOCATOR_LIBS])

dnl Fortified calls would bypass the sanitizers' own checks.
HARDENING_CFLAGS="-fstack-protector-strong -fstack-clash-protection"
AS_IF([test -z "$SANITIZER_CFLAGS"], [HARDENING_CFLAGS="$HARDENING_CFLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"])
AC_SUBST([HARDENING_CFLAGS])
LDFLAGS="-Wl,-z,relro,-z,now $LDFLAGS"

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
