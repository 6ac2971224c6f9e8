#include "report/Obstacle.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::report {

void addObstacles(DiagnosticInfoOptimizationBase &Remark,
                  ArrayRef<Obstacle> All) {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  constexpr size_t MostShown = 5;
  SmallVector<StringRef> Remedies;
  for (auto [Index, Next] : enumerate(All.take_front(MostShown))) {
    if (Index != 0)
      Remark.insert(". Also, ");
    Remark.insert(Argument("Obstacle", Next.Text));
    if (Next.Remedy.empty() || is_contained(Remedies, Next.Remedy))
      continue;
    Remedies.push_back(Next.Remedy);
    Remark.insert("; ");
    Remark.insert(Argument("Remedy", Next.Remedy));
  }
  if (All.size() > MostShown)
    Remark.insert(
        formatv(". lanewise-explain lists {0} more", All.size() - MostShown)
            .str());
  Remark.insert(DiagnosticInfoOptimizationBase::setExtraArgs());
  for (const Obstacle &Next : All)
    Remark.insert(Argument("Reason", wordingOf(Next.Why).Name));
}

} // namespace lanewise::report
