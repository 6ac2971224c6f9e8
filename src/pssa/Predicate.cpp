#include "pssa/Predicate.h"

namespace lanewise::pssa {

const Predicate *commonAncestor(const Predicate *A, const Predicate *B) {
  while (A != B) {
    if (A->depth() < B->depth())
      std::swap(A, B);
    A = A->parent();
  }
  return A;
}

} // namespace lanewise::pssa
