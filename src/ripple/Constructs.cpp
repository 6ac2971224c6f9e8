#include "ripple/Constructs.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr StringLiteral SymbolPrefix = "lanewise.";
constexpr int NoBlock = -1;

struct Signature {
  Construct Kind;
  StringLiteral Symbol;
  /// Null if it is `ripple_` and the symbol.
  const char *Spelling = nullptr;
  int BlockAt = NoBlock;
  /// The range of the arguments that must be constants.
  unsigned FirstConstant = 0;
  unsigned Constants = 0;
};

using enum Construct;
constexpr std::array Signatures = std::to_array<Signature>({
    {Block, "block", "ripple_set_block_shape", NoBlock, 0, 11},
    {Id, "id", nullptr, 0, 1, 1},
    {Size, "size", "ripple_get_block_size", 0, 1, 1},
    {Reduce, "reduce", nullptr, NoBlock, 0, 1},
    {Scan, "scan", nullptr, NoBlock, 0, 1},
    {Broadcast, "broadcast", nullptr, 0, 1, 1},
    {Slice, "slice", nullptr, NoBlock, 1, 10},
    {Shuffle, "shuffle", nullptr, NoBlock, 1, 1},
    {ShufflePair, "shuffle_pair", nullptr, NoBlock, 2, 1},
    {Permute, "permute"},
    {Rotate, "rotate"},
    {Compress, "compress"},
    {Expand, "expand"},
    {Stack, "stack", nullptr, 0},
    {Reshape, "reshape", nullptr, 0},
    {Reinterpret, "reinterp", nullptr, 0},
    {FromVector, "from_vec", "vec_to_ripple", 0, 2, 2},
    {ToVector, "to_vec", nullptr, NoBlock, 1, 2},
    {Position, "position", nullptr, NoBlock, 0, 1},
    {Carryless, "clmul"},
    {AddSat, "add_sat"},
    {SubSat, "sub_sat"},
    {ShlSat, "shl_sat"},
    {Align, "align", "ripple_ptr_alignment", NoBlock, 1, 11},
    {ParallelIdx, "parallel_idx", nullptr, 0},
    {NativeBytes, "native_bytes", "ripple_native_lanes"},
    {Share, "share"},
    {Chunk, "chunk"},
    {Loop, "loop", "ripple_parallel", 1},
    {LoopTest, "loop_test"},
    {LoopStep, "loop_step"},
    {LoopId, "loop_id", "ripple_parallel", 0, 1, 1},
    {TripCount, "trip_count"},
    {Iterations, "iterations"},
    {Unstarted, "unstarted"},
    {Implicit, "implicit"},
    {Exits, "exits"},
    {Leave, "leave"},
    {FirstOut, "first_out"},
    {Pick, "pick"},
    {Reduced, "reduced"},
    {Arguments, "arguments"},
    {Copies, "copies"},
    {Collides, "collides"},
    {Caught, "caught"},
});

/// The name and the suffix in a symbol; no name if it is not a construct's.
std::pair<StringRef, StringRef> splitSymbol(const Function &F) {
  StringRef Symbol = GlobalValue::dropLLVMManglingEscape(F.getName());
  if (!Symbol.consume_front(SymbolPrefix) || !F.isDeclaration())
    return {};
  return Symbol.split('.');
}

const Signature *signatureOf(const Function &F) {
  StringRef Name = splitSymbol(F).first;
  if (Name.empty())
    return nullptr;
  const auto *Found = find_if(Signatures, [&](const Signature &S) {
    return Name == S.Symbol ||
           ((S.Kind == Reduce || S.Kind == Scan) &&
            Name.starts_with(S.Symbol) && Name != "reduced");
  });
  return Found == Signatures.end() ? nullptr : Found;
}

const Signature &signatureOf(const CallBase &Call) {
  return *signatureOf(*Call.getCalledFunction());
}

} // namespace

std::optional<Construct> constructOf(const Function &F) {
  const Signature *Found = signatureOf(F);
  return Found ? std::optional(Found->Kind) : std::nullopt;
}

std::optional<Construct> constructOf(const Value *V) {
  const auto *Call = dyn_cast<CallBase>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? constructOf(*Callee) : std::nullopt;
}

SmallVector<CallInst *> callsOf(Construct Kind, Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (constructOf(&I) == Kind)
      Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

CallInst *createConstruct(IRBuilderBase &B, Construct Kind, Type *Result,
                          ArrayRef<Value *> Args) {
  std::string Symbol;
  raw_string_ostream OS(Symbol);
  OS << SymbolPrefix
     << find_if(Signatures, [&](const Signature &S) { return S.Kind == Kind; })
            ->Symbol
     << ".any." << *Result;
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(Symbol, FunctionType::get(Result, true)), Args);
  Call->setDoesNotThrow();
  return Call;
}

std::string spellingOf(const CallBase &Call) {
  if (const char *Spelling = signatureOf(Call).Spelling)
    return (Twine("'") + Spelling + "'").str();
  return ("'ripple_" + splitSymbol(*Call.getCalledFunction()).first + "'")
      .str();
}

bool isSigned(const CallBase &Call) {
  return splitSymbol(*Call.getCalledFunction()).second.starts_with("s");
}

Intrinsic::ID operatorOf(const CallBase &Call) {
  using namespace Intrinsic;
  StringRef Name = splitSymbol(*Call.getCalledFunction())
                       .first.drop_front(signatureOf(Call).Symbol.size());
  if (Call.getType()->isFloatingPointTy())
    return StringSwitch<ID>(Name)
        .Case("add", vector_reduce_fadd)
        .Case("mul", vector_reduce_fmul)
        .Case("min", vector_reduce_fmin)
        .Case("max", vector_reduce_fmax)
        .Case("minimum", vector_reduce_fminimum)
        .Default(vector_reduce_fmaximum);
  return StringSwitch<ID>(Name)
      .Case("add", vector_reduce_add)
      .Case("mul", vector_reduce_mul)
      .Case("min", isSigned(Call) ? vector_reduce_smin : vector_reduce_umin)
      .Case("max", isSigned(Call) ? vector_reduce_smax : vector_reduce_umax)
      .Case("and", vector_reduce_and)
      .Case("or", vector_reduce_or)
      .Default(vector_reduce_xor);
}

const Use *blockArgument(const CallBase &Call) {
  int Index = signatureOf(Call).BlockAt;
  return Index == NoBlock ? nullptr : &Call.getArgOperandUse(Index);
}

SmallVector<Value *> constantArguments(const CallBase &Call) {
  const Signature &S = signatureOf(Call);
  return SmallVector<Value *>(ArrayRef(Call.arg_begin(), Call.arg_end())
                                  .slice(S.FirstConstant, S.Constants));
}

std::optional<uint64_t> constantAt(const CallBase &Call, unsigned Index) {
  auto *Known = dyn_cast<ConstantInt>(Call.getArgOperand(Index));
  return Known ? std::optional(Known->getZExtValue()) : std::nullopt;
}

block::DimSet dimsAt(const CallBase &Call, unsigned Index) {
  return constantAt(Call, Index).value_or(0) & block::AllDims;
}

block::DimSet slicedDims(const CallBase &Slice) {
  block::DimSet Dims = 0;
  for (unsigned Dim = 0; Dim < block::MaxRank; ++Dim)
    if (constantAt(Slice, 1 + Dim) != UINT64_MAX)
      Dims |= 1U << Dim;
  return Dims;
}

bool needsOtherLanes(const Instruction &I) {
  // A path that aborts picks the first lane, which is the one that gets there.
  std::optional<Construct> Kind = constructOf(&I);
  return Kind && Kind != Construct::Arguments && Kind != Construct::Pick &&
         Kind != Construct::Collides && Kind != Construct::Carryless;
}

} // namespace lanewise::ripple
