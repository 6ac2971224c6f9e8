#include "report/SourceLoops.h"

using namespace llvm;

namespace lanewise::report {

static SourceLoop::Position positionOf(const DILocation &Where) {
  return {Where.getLine(), Where.getColumn()};
}

const DILocation *startOf(const Loop &L) {
  if (const DILocation *Start = L.getStartLoc(); Start && Start->getLine() != 0)
    return Start;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (I.getDebugLoc() && I.getDebugLoc().getLine() != 0)
        return I.getDebugLoc();
  return nullptr;
}

SourceLoops::Owner SourceLoops::ownerOf(const DILocation &Where) {
  const DISubprogram *Function = Where.getScope()->getSubprogram();
  return {Where.getFile(), Function->getLine(), Function->getName()};
}

const DILocation *SourceLoops::add(const Loop &L) {
  const DILocation *Start = startOf(L);
  if (!Start)
    return nullptr;
  SourceLoop Own{
      .Start = Start, .First = positionOf(*Start), .Last = positionOf(*Start)};
  // Only a loop statement has its bounds in metadata.
  bool IsStatement = L.getLocRange().getEnd() != L.getLocRange().getStart();
  auto Extend = [&](const DILocation *Where) {
    while (Where && Where->getInlinedAt() != Start->getInlinedAt())
      Where = Where->getInlinedAt();
    if (!Where || Where->getLine() == 0 || ownerOf(*Where) != ownerOf(*Start))
      return;
    Own.Last = std::max(Own.Last, positionOf(*Where));
    if (!IsStatement)
      Own.First = std::min(Own.First, positionOf(*Where));
  };
  Extend(L.getLocRange().getEnd());
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      Extend(I.getDebugLoc());
  SourceLoop *&Known = ByStart[ownerOf(*Start)][Own.First];
  if (!Known)
    Known = &All.emplace_back(Own);
  Known->Last = std::max(Known->Last, Own.Last);
  return Start;
}

SourceLoop *SourceLoops::around(const DILocation &Where,
                                const SourceLoop *Inside) {
  auto Found = ByStart.find(ownerOf(Where));
  if (Found == ByStart.end())
    return nullptr;
  auto &Loops = Found->second;
  auto End = Inside ? Loops.lower_bound(Inside->First)
                    : Loops.upper_bound(positionOf(Where));
  for (SourceLoop *Some :
       make_second_range(reverse(make_range(Loops.begin(), End))))
    if (Some->contains(positionOf(Where)))
      return Some;
  return nullptr;
}

} // namespace lanewise::report
