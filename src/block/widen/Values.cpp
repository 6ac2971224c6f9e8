#include "block/widen/Values.h"

using namespace llvm;

namespace lanewise::block {

const Widened &ValueTable::operator[](Value *Original) {
  std::unique_ptr<Widened> &Entry = Table[Original];
  if (!Entry)
    Entry = std::make_unique<Widened>(Original);
  return *Entry;
}

void ValueTable::define(Value *Original, Widened Replacement) {
  Table[Original] = std::make_unique<Widened>(std::move(Replacement));
}

void ValueTable::redirectScalarUses() {
  for (auto &[Original, Replacement] : Table)
    if (Replacement->Value.isScalar() &&
        Replacement->Value.scalar() != Original)
      Original->replaceAllUsesWith(Replacement->Value.scalar());
}

} // namespace lanewise::block
