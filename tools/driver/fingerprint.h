/// \file
/// Read under -E, to leave the line marker that the driver has made.

#pragma clang system_header
#line __LANEWISE_FINGERPRINT
#undef __LANEWISE_FINGERPRINT
