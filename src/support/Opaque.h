/// \file
/// Hides where a value comes from, from the optimizer and the back end alike.

#ifndef LANEWISE_SUPPORT_OPAQUE_H
#define LANEWISE_SUPPORT_OPAQUE_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

namespace lanewise {

/// An `asm` that returns its operand, at the cost of no instruction. A
/// \p Comment tells it apart from others.
/// Requires: if \p Ty is a vector or a float, the target has the constraint `w`
/// for it.
inline llvm::InlineAsm *identityAsm(llvm::Type *Ty, llvm::StringRef Comment) {
  return llvm::InlineAsm::get(llvm::FunctionType::get(Ty, Ty, false), Comment,
                              Ty->isIntOrPtrTy() ? "=r,0" : "=w,0",
                              /*hasSideEffects=*/false);
}

/// \p V, passed through that `asm`.
inline llvm::Value *opaqueCopy(llvm::IRBuilderBase &B, llvm::Value *V,
                               llvm::StringRef Comment = "") {
  llvm::CallInst *Copy = B.CreateCall(identityAsm(V->getType(), Comment), V);
  Copy->setDoesNotAccessMemory();
  Copy->setDoesNotThrow();
  Copy->addFnAttr(llvm::Attribute::WillReturn);
  return Copy;
}

/// An `asm` that runs \p Text, overwrites \p Register, and stays where it is.
inline void clobber(llvm::IRBuilderBase &B, llvm::StringRef Register,
                    llvm::StringRef Text = "") {
  B.CreateCall(llvm::InlineAsm::get(
                   llvm::FunctionType::get(B.getVoidTy(), false), Text,
                   ("~{" + Register + "}").str(), /*hasSideEffects=*/true))
      ->setDoesNotThrow();
}

/// The vector \p V behind a fence, which costs no instruction on any target.
/// Requires: its size is a multiple of a float's.
inline llvm::Value *fenced(llvm::IRBuilderBase &B, llvm::Value *V) {
  llvm::Type *Ty = V->getType();
  llvm::Type *Floats =
      Ty->getScalarSizeInBits() == 64
          ? Ty->getWithNewType(B.getDoubleTy())
          : llvm::FixedVectorType::get(B.getFloatTy(),
                                       Ty->getPrimitiveSizeInBits() / 32);
  return B.CreateBitCast(
      B.CreateArithmeticFence(B.CreateBitCast(V, Floats), Floats),
      V->getType());
}

} // namespace lanewise

#endif
