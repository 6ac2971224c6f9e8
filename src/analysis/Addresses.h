/// \file
/// Where the loads and stores of a loop nest go, as functions of its
/// iterations.

#ifndef LANEWISE_ANALYSIS_ADDRESSES_H
#define LANEWISE_ANALYSIS_ADDRESSES_H

#include "analysis/Recurrences.h"

namespace lanewise {

/// Whether \p Count, of a loop's iterations, is known and has at most 64 bits.
/// Where `i <= n` on 64 bits might never fail, its count has 128.
bool isUsableCount(const llvm::SCEV *Count);

/// Base + Stride * i + the sum of the terms, where i counts the iterations of
/// the loop being vectorized. Every part is invariant in that loop.
struct Linear {
  /// Stride times the count of an inner loop's iterations.
  struct Term {
    bool operator==(const Term &) const = default;
    const llvm::Loop *Inner;
    const llvm::SCEV *Stride;
  };
  bool operator==(const Linear &) const = default;

  const llvm::SCEV *Base;
  const llvm::SCEV *Stride;
  llvm::SmallVector<Term, 1> Terms = {};
};

/// That a narrow integer never wraps round; to be checked at run time.
struct Assumption {
  bool operator==(const Assumption &) const = default;
  Linear Value;
  unsigned Bits;
  bool Signed;
};

struct Access {
  enum class Kind : uint8_t {
    /// Form is the address.
    Exact,
    /// The next element of a stream that only some iterations use, as in
    /// `if (c) out[n++] = x`. Form is how far it can have got.
    Packed,
    /// It moves on more slowly than by a whole element, as `a[i / 4]` does.
    /// Form is how far it can have got.
    Trailing,
    /// Anywhere from Form + Low up to Form + High, as in a small table.
    Bounded,
    Unknown,
  };

  bool writes() const { return llvm::isa<llvm::StoreInst>(Inst); }

  llvm::Instruction *Inst;
  Kind Is = Kind::Unknown;
  Linear Form = {};
  /// The bytes that it touches, from Form.
  int64_t Low = 0;
  int64_t High = 0;
  /// The pointer that the address is an offset from.
  const llvm::SCEV *Object = nullptr;
  /// If the address is made from a choice among a few values, that choice. The
  /// instruction then has one Access for each, in the order of optionsOf.
  llvm::Instruction *Choice = nullptr;
  /// For Packed, the position in the stream.
  const Recurrence *Cursor = nullptr;
  /// Unless it is null, every iteration stores and the cursor moves on only if
  /// this holds, as in `out[n] = x; n += c`. The next store undoes the others.
  llvm::Value *Kept = nullptr;
};

struct Addresses {
  /// In the order of the program.
  llvm::SmallVector<Access, 8> Accesses;
  llvm::SmallVector<Assumption, 0> Assumptions;
  /// For the inner loops that have a bound, the most back edges that each
  /// takes.
  llvm::SmallDenseMap<const llvm::Loop *, Linear, 2> InnerBounds;
  /// Those whose bound may be huge, as SIZE_MAX is, because another exit comes
  /// first. For the rest, a negative bound means that the loop is skipped.
  llvm::SmallPtrSet<const llvm::Loop *, 2> MaybeUnlimited;
};

/// \p Order has the blocks of \p L in reverse post-order.
Addresses findAddresses(const llvm::Loop &L,
                        llvm::ArrayRef<llvm::BasicBlock *> Order,
                        const Recurrences &Carried, const Analyses &With);

/// \p S as it is in \p At, if it is linear in \p L with nothing assumed.
std::optional<Linear> linearFormOf(const llvm::SCEV *S,
                                   const llvm::BasicBlock &At,
                                   const llvm::Loop &L, const Analyses &With);

/// The values that \p V chooses among, one level deep: it is a select, a merge
/// in the body of \p L, or a load from a short constant table. Otherwise none.
llvm::SmallVector<llvm::Value *, 4>
optionsOf(llvm::Value *V, const llvm::Loop &L, const llvm::LoopInfo &Loops);

/// The loops at any depth in \p L, outer ones first.
llvm::SmallVector<const llvm::Loop *> loopsInside(const llvm::Loop &L);

/// The constant term of \p S.
int64_t constantPart(const llvm::SCEV *S);

/// The stride of \p Form in bytes, if it is a constant.
std::optional<int64_t> constantStride(const Linear &Form);

} // namespace lanewise

#endif
