/// \file
/// A load or store whose lanes are a few elements apart, as one field of
/// consecutive records is.
///
/// The best code for it depends on the accesses to the other fields, which may
/// not be in sight until LLVM has unrolled a loop over them. Until then it is a
/// call of a function with no body, which `lowerStridedAccesses` replaces.

#ifndef LANEWISE_SIMD_STRIDED_H
#define LANEWISE_SIMD_STRIDED_H

#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// The widest stride, in elements, that is such an access and not a gather.
inline constexpr int MaxFields = 16;

class Strided {
public:
  struct Operands {
    /// The address of lane 0.
    llvm::Value *Base;
    llvm::Value *Mask;
    /// Where this scalar is false the lanes are not evenly spaced after all,
    /// but at Addresses.
    llvm::Value *Guard;
    llvm::Value *Addresses;
    /// Null for a load.
    llvm::Value *Stored;
  };

  /// \p Ty has a power of two lanes, and \p Stride is in bytes.
  static llvm::CallInst *create(llvm::IRBuilderBase &B,
                                llvm::FixedVectorType *Ty, unsigned Stride,
                                llvm::Align Alignment, const Operands &In);
  static std::optional<Strided> match(llvm::Instruction &I);

  llvm::CallInst &call() const { return *Call; }
  llvm::Value *base() const { return Call->getArgOperand(0); }
  llvm::Value *mask() const { return Call->getArgOperand(1); }
  llvm::Value *guard() const { return Call->getArgOperand(2); }
  llvm::Value *addresses() const { return Call->getArgOperand(3); }
  llvm::Value *stored() const {
    return Call->getType()->isVoidTy() ? Call->getArgOperand(4) : nullptr;
  }
  void assumeGuard() const;
  bool isGuarded() const;
  bool isMasked() const;

  llvm::FixedVectorType *type() const;
  unsigned width() const { return type()->getNumElements(); }
  /// The bytes in an element.
  unsigned size() const;
  unsigned stride() const;
  llvm::Align alignment() const;

private:
  explicit Strided(llvm::CallInst &Call) : Call(&Call) {}

  llvm::CallInst *Call;
};

} // namespace lanewise::simd

#endif
