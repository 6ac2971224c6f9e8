/* Stands in for compiler-rt's archive, which Debian has only for the host. */
INPUT(-lgcc)
