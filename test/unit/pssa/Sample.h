/// \file
/// A function written as text, for tests.

#ifndef LANEWISE_TEST_UNIT_PSSA_SAMPLE_H
#define LANEWISE_TEST_UNIT_PSSA_SAMPLE_H

#include "analysis/Footprint.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

namespace lanewise::pssa {

/// A module that defines `@f`.
struct Sample {
  explicit Sample(llvm::StringRef Text)
      : M(parse(Text, Context)), F(*M->getFunction("f")),
        Functions(M->getTargetTriple()), Library(Functions),
        Query(M->getDataLayout(), Library) {}

  llvm::Value *value(llvm::StringRef Name) const {
    return F.getValueSymbolTable()->lookup(Name);
  }

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
  llvm::Function &F;
  llvm::TargetLibraryInfoImpl Functions;
  llvm::TargetLibraryInfo Library;
  Dependences Query;

private:
  static std::unique_ptr<llvm::Module> parse(llvm::StringRef Text,
                                             llvm::LLVMContext &Context) {
    llvm::SMDiagnostic Error;
    auto Parsed = llvm::parseAssemblyString(Text, Error, Context);
    if (!Parsed)
      Error.print("sample", llvm::errs());
    if (!Parsed || llvm::verifyModule(*Parsed, &llvm::errs()))
      llvm::reportFatalUsageError("the test's own IR is broken");
    return Parsed;
  }
};

inline Item &itemAt(ItemList &Items, int Index) {
  return *std::next(Items.begin(), Index);
}

} // namespace lanewise::pssa

#endif
