AC_INIT([consumer], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CPP
AM_PROG_AS
AC_CHECK_HEADER([ripple.h], [], [AC_MSG_ERROR([no ripple.h])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
