/// \file
/// Brings the loads of flat code into vectors. They are in no pack: each
/// operand that wants some loads them afresh, since a second load at another
/// offset is cheaper than a shuffle. Those that are not in order share whole
/// windows.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_LOADS_H
#define LANEWISE_AUTOVEC_STRAIGHT_LOADS_H

#include "autovec/straight/Checks.h"
#include "autovec/straight/Packs.h"
#include "support/Vectors.h"
#include <map>

namespace lanewise::autovec::straight {

class Loader {
public:
  Loader(llvm::IRBuilderBase &B, const FlatCode &Code, const Places &Where,
         const Effects &Memory, const Prologue &Start, const Target &Machine);

  /// Points each of \p Refs whose lane is a load at where that is.
  void locate(llvm::ArrayRef<const Node *> Lanes,
              llvm::MutableArrayRef<LaneRef> Refs);
  llvm::Value *scalar(const Node &Load);
  /// Where each of the guarded \p Lanes is, once it is loaded if its lane of
  /// the vector \p Mask holds. They are loaded here and now.
  llvm::SmallVector<LaneRef> guarded(llvm::ArrayRef<const Node *> Lanes,
                                     llvm::Value *Mask);

  llvm::Value *addressOf(llvm::IRBuilderBase &At, unsigned Row,
                         int64_t Offset) const;
  /// From now on, a load that came before \p Time goes ahead of \p Store.
  void noteStore(unsigned Time, llvm::Instruction &Store) {
    Stores.emplace_back(Time, &Store);
  }

private:
  struct Window {
    auto operator<=>(const Window &) const = default;

    unsigned Row;
    int64_t Offset;
    unsigned Lanes;
    llvm::Type *Element;
  };

  const Place &placeOf(const Node &Load) const {
    return Where.Accesses[Load.Access];
  }
  Window windowAt(const Node &Load, int64_t Offset, unsigned Lanes) const;
  Window tileOf(const Node &Load, unsigned Lanes) const;
  llvm::Value *load(const Window &Own);
  void joinShort(llvm::MutableArrayRef<LaneRef> Refs, unsigned Lanes);

  llvm::IRBuilderBase &B;
  const FlatCode &Code;
  const Places &Where;
  const Effects &Memory;
  const Prologue &Start;
  const Target &Machine;
  /// For each row, the offset and the access of each load, in order.
  std::vector<std::vector<std::pair<int64_t, unsigned>>> InRow;
  std::vector<std::pair<unsigned, llvm::Instruction *>> Stores;
  std::map<Window, llvm::Value *> Loaded;
  std::map<std::vector<llvm::Value *>, llvm::Value *> Joined;
};

} // namespace lanewise::autovec::straight

#endif
