/// \file
/// The vector forms of a function that is under `omp declare simd`, as the
/// vector function ABI of each architecture has them. For AVX2,
///
///     #pragma omp declare simd uniform(p) notinbranch
///     float f(float x, float *p);
///
/// has `__m256 _ZGVdN8vu_f(__m256 x, float *p)`.

#ifndef LANEWISE_AUTOVEC_OPENMP_VARIANT_H
#define LANEWISE_AUTOVEC_OPENMP_VARIANT_H

#include "target/Architecture.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/VFABIDemangler.h"

namespace lanewise::autovec {

/// On the call by which a variant does its work, which would otherwise become a
/// call of that variant.
inline constexpr llvm::StringLiteral StaysScalarAttr = "lanewise.stays_scalar";

struct Variant {
  /// None if \p Scalar has a parameter that lanes do not hold.
  static llvm::SmallVector<Variant, 0> allOf(const llvm::Function &Scalar);

  /// How some lanes are passed: in equal parts, which lie side by side.
  struct Passing {
    llvm::Type *Element = nullptr;
    /// The lanes of one part, as a vector.
    llvm::VectorType *Lanes = nullptr;
    /// The same as an argument.
    llvm::Type *Part = nullptr;
    unsigned Parts = 0;
  };

  /// Whether a parameter of the scalar function becomes a vector.
  bool isVector(unsigned Index) const { return Params[Index].Parts != 0; }
  bool returnsInMemory() const { return Result.Parts > Rules.ResultRegisters; }
  llvm::FunctionType *type(const llvm::Function &Scalar) const;
  /// Declares it beside \p Scalar, unless that is done.
  llvm::Function *declare(llvm::Function &Scalar) const;

  llvm::VFInfo Info;
  VariantRules Rules;
  /// One for each of the scalar function's. What is no vector has no parts.
  llvm::SmallVector<Passing, 4> Params = {};
  Passing Result = {}, Mask = {};
};

/// Convert between the lanes of one part and its argument.
llvm::Value *toArgument(llvm::IRBuilderBase &B, llvm::Value *Lanes,
                        const Variant::Passing &As);
llvm::Value *fromArgument(llvm::IRBuilderBase &B, llvm::Value *Part,
                          const Variant::Passing &As);

} // namespace lanewise::autovec

#endif
