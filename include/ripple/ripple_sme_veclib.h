/// \file
/// Another name for <ripple_sme_veclib.h>.

#include "../ripple_sme_veclib.h"
