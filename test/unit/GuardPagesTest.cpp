/// \file
/// The guard pages that other tests rely on do fault.

#include "check.h"

#include <gtest/gtest.h>

TEST(GuardPagesDeathTest, FaultJustPastTheEnd) {
  volatile char *Bytes = GUARDED(char, 5);
  Bytes[4] = 1;
  EXPECT_DEATH(Bytes[5] = 1, "");
}

TEST(GuardPagesDeathTest, FaultJustBeforeTheStart) {
  volatile char *Bytes = GUARDED_FRONT(char, 5);
  Bytes[0] = 1;
  EXPECT_DEATH(Bytes[-1] = 1, "");
}
