/// \file
/// What the vector unit of one function can do, and the code for it.
///
/// This class is a machine of which nothing is known, and its operations are
/// portable LLVM IR. The folder of each architecture overrides what that does
/// better. Operands are single registers, or less than one.

#ifndef LANEWISE_TARGET_TARGET_H
#define LANEWISE_TARGET_TARGET_H

#include "target/Costs.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise {

namespace block {
class MatrixUnit;
class Widener;
} // namespace block

/// A vector of bytes, and how to read them.
struct Bytes {
  llvm::Value *Lanes;
  bool Signed;
  /// How many bits hold every value, with the sign if there is one.
  unsigned Bits = 8;
  /// Whether it is never -128, and so can be negated.
  bool IsSymmetric = false;
};

/// An instruction that picks cells of a table by run-time indices.
struct Permuter {
  unsigned CellBits;
  /// How many cells it chooses from: one register of them, two, or a part of
  /// one that is repeated across it.
  unsigned Reach;
  /// For the target's own use.
  llvm::Intrinsic::ID ID = llvm::Intrinsic::not_intrinsic;
};

/// Consecutive records, as many as there are lanes in a field.
struct Records {
  llvm::FixedVectorType *Field;
  unsigned Fields;
  llvm::Value *Start;
  /// Null if all lanes are active.
  llvm::Value *Mask;
  /// Is given the instruction that accesses them.
  llvm::function_ref<void(llvm::Instruction *)> Tag;
};

/// A mask as an integer, with equally many bits for each lane, lowest first.
struct MaskBits {
  llvm::Value *Integer;
  unsigned PerLane = 1;
};

class Target {
public:
  using Builder = llvm::IRBuilderBase;
  using Value = llvm::Value;

  /// Which size of register to use, where the machine has several.
  enum class Width : uint8_t {
    Widest,
    /// What LLVM would use unasked.
    Preferred,
    /// The widest that the back end keeps whole in the function as it stands.
    Reserved,
  };

  static std::unique_ptr<Target> of(const llvm::Function &F,
                                    const llvm::TargetTransformInfo &TTI,
                                    Width Choice = Width::Widest);
  static std::unique_ptr<Target> of(llvm::Function &F,
                                    llvm::FunctionAnalysisManager &AM,
                                    Width Choice = Width::Widest) {
    return of(F, AM.getResult<llvm::TargetIRAnalysis>(F), Choice);
  }

  Target(const llvm::Function &F, const llvm::TargetTransformInfo &TTI);
  virtual ~Target() = default;

  const CostTable &costs() const { return Costs; }
  const llvm::TargetTransformInfo &llvmInfo() const { return TTI; }

  // Registers.

  /// The size of a register, or as much of it as every machine will have.
  unsigned registerBits() const { return RegisterBits; }
  /// The size of a register for arithmetic on bytes and shorts.
  virtual unsigned byteRegisterBits() const { return RegisterBits; }
  /// How many registers there are.
  virtual unsigned registers() const;
  /// How many values of type \p Element fill a register; a power of two.
  unsigned lanesOf(llvm::Type *Element) const;
  /// The most registers that one instruction may work on together.
  virtual unsigned joinedRegisters() const { return 1; }
  /// The same machine with fewer and longer registers, if it can join them and
  /// the block IR of \p F would gain. Otherwise null.
  virtual std::unique_ptr<Target>
  withJoinedRegisters(llvm::Function & /*F*/) const {
    return nullptr;
  }
  /// Keeps the back end from splitting registers of this size in \p F.
  virtual void reserveRegisters(llvm::Function & /*F*/) const {}
  /// False in a mode that is only for code which its author has vectorized, and
  /// with short pointers unless the port has been tested with them.
  virtual bool vectorizesPlainCode() const {
    return DL.getPointerSizeInBits() == 64;
  }

  // Masks.

  /// Whether "the first n lanes" is one instruction.
  virtual bool hasPrefixMasks() const { return false; }
  /// If so: which of the \p Lanes from \p Start come before the i64 \p Count.
  virtual Value *prefixMask(Builder &B, unsigned Lanes, unsigned Start,
                            Value *Count) const;
  /// Whether it selects by a register that holds a bit for each lane.
  virtual bool hasMaskRegisters(llvm::Type * /*Data*/) const { return false; }
  /// Whether masks have registers of their own, for data of any size.
  virtual bool keepsMasksApart() const { return false; }
  /// Whether one instruction gives the bits of a whole mask.
  virtual bool extractsMaskBits() const { return false; }
  /// These two use only instructions through which Valgrind follows each bit.
  virtual MaskBits maskBits(Builder &B, Value *Mask) const;
  virtual Value *hasLane(Builder &B, Value *Mask) const;
  /// An integer with one bit for each lane of \p Mask. Requires: their number
  /// is a power of two, up to 64.
  virtual Value *maskToBits(Builder &B, Value *Mask) const;

  // Memory.

  /// Whether loads and stores of \p Vector can be masked without branches.
  bool masksMemory(llvm::FixedVectorType *Vector) const;
  /// Whether an access takes the count of its lanes, and so needs no mask to
  /// stop short.
  virtual bool accessesByCount() const { return false; }
  /// Whether the memory ahead of any object can be read, as far as a register
  /// reaches. If so, it can rotate a register.
  virtual bool readsAheadOfObjects() const { return false; }
  /// What a masked load gives its inactive lanes for nothing.
  virtual llvm::Constant *idleLanes(llvm::Type *Vector) const {
    return llvm::Constant::getNullValue(Vector);
  }
  /// Whether one instruction accesses lanes that are any one step apart.
  virtual bool accessesByStride() const { return false; }
  /// What a masked store of \p Vector costs. Requires: it masks such memory.
  Cycles maskedStoreCost(llvm::FixedVectorType *Vector) const;
  /// Whether that is several plain stores on some CPU that will run the code.
  bool storesSlowlyUnderMask(llvm::FixedVectorType *Vector) const;
  /// Whether one instruction gathers \p Vector.
  bool gathers(llvm::FixedVectorType *Vector, llvm::Align Alignment) const;
  /// Whether that is also quicker than taking out each index for a load.
  bool gathersQuickly(llvm::FixedVectorType *Vector,
                      llvm::Align Alignment) const;
  /// Whether a gather beats a load per lane even where the addresses are known
  /// as scalars, and need not be taken out of a register.
  virtual bool prefersGathers() const { return false; }
  /// Whether a gather takes twice the lanes if their indices have 32 bits.
  virtual bool prefersNarrowIndices() const { return false; }
  /// Whether a scalar in memory is repeated across a register for the price of
  /// a load, which beats loading several at once and spreading each.
  virtual bool broadcastsFromMemory() const { return false; }
  /// The largest aligned block that may be read if one byte of it may. This
  /// is the granule of a memory tag.
  virtual unsigned readableBytes() const { return 16; }

  /// The most fields that an access takes apart or puts together for nothing.
  virtual unsigned mostInterleavedFields() const { return 0; }
  /// Whether the back end has good shuffles for one wide vector of records.
  virtual bool shufflesRecords(unsigned /*FieldBytes*/, unsigned Fields) const {
    return Fields <= 4;
  }
  /// Whether loadRecords and storeRecords beat that wide vector.
  virtual bool accessesRecords(unsigned /*Fields*/, bool /*Masked*/) const {
    return false;
  }
  /// Each field. \p EndsInGap tells that the last one will not be used.
  virtual llvm::SmallVector<Value *, 4> loadRecords(Builder &B,
                                                    const Records &From,
                                                    llvm::Align Alignment,
                                                    bool EndsInGap) const;
  virtual void storeRecords(Builder &B, const Records &To,
                            llvm::Align Alignment,
                            llvm::ArrayRef<Value *> Fields) const;

  // Moves.

  /// Lane k is lane `Indices[k]` of \p Source. The indices are in range.
  virtual Value *permute(Builder &B, Value *Source, Value *Indices) const;
  virtual std::optional<Permuter> permuterFor(unsigned /*CellBits*/) const {
    return std::nullopt;
  }
  /// The cells of \p Table that the low bits of \p Indices choose.
  virtual Value *lookUp(Builder &B, const Permuter &Using,
                        llvm::ArrayRef<Value *> Table, Value *Indices) const;
  /// From how many registers, up to 2, one instruction picks any lanes of
  /// \p Bits. With 0, it does so only within each 128 bits, or not at all.
  virtual unsigned permutedRegisters(unsigned /*Bits*/) const { return 2; }
  virtual bool shufflesBytes() const { return false; }
  /// If so: picks among 16 bytes, and gives 0 for an index of 0x80.
  virtual Value *shuffleBytes(Builder &B, Value *Source, Value *Indices) const;
  /// About how many instructions rotate a register of \p Bits; 0 if it has to
  /// go through memory.
  virtual unsigned rotationSteps(unsigned /*Bits*/) const { return 0; }
  /// If not 0: moves the integers of \p Source down by the i32 \p Bits, which
  /// is a whole number of them.
  virtual Value *rotate(Builder &B, Value *Source, Value *Bits) const;
  /// How many integers of \p Bits an instruction compresses; 0 if it has none.
  virtual unsigned compressedLanes(unsigned /*Bits*/) const { return 0; }
  /// If not 0: the \p Chosen lanes of \p Source and then zeros, and how many
  /// they are as an i64, or null if the mask's bits tell that as cheaply.
  virtual std::pair<Value *, Value *> compress(Builder &B, Value *Source,
                                               Value *Chosen) const;
  /// Whether `llvm.experimental.vector.compress` of \p Vector is one
  /// instruction.
  virtual bool compresses(llvm::FixedVectorType * /*Vector*/) const {
    return false;
  }
  /// Whether the intrinsic \p Reduction is right and quick on a register.
  virtual bool reduces(llvm::Intrinsic::ID /*Reduction*/,
                       llvm::FastMathFlags /*Flags*/) const {
    return true;
  }

  // Narrow integers.

  virtual bool multipliesBytes() const { return true; }
  /// Whether the high half of a product of shorts is one instruction.
  virtual bool multipliesHigh() const { return false; }
  virtual Value *multiplyHigh(Builder &B, Value *Left, Value *Right) const;
  /// Whether widening the halves of a register of bytes takes shuffles, which
  /// widening its even and odd lanes does not.
  virtual bool prefersEvenAndOdd() const { return false; }
  /// Whether pack is an instruction, and the quickest way to narrow lanes.
  virtual bool packsWithinParts() const { return false; }
  /// Signed lanes, clamped to half their size. Each 128 bits take those of
  /// \p Low and then those of \p High.
  virtual Value *pack(Builder &B, Value *Low, Value *High, bool Signed) const;

  /// Whether one instruction adds four products of bytes to each lane of a sum
  /// of \p Bits, where one factor is signed if \p Mixed, and else both or none.
  virtual bool addsByteProducts(unsigned /*Bits*/, bool /*Mixed*/) const {
    return false;
  }
  /// Whether mixed signs are the cheaper, with that instruction or without.
  virtual bool prefersMixedSigns() const { return false; }
  /// Those products, by any means. A \p Loose one may go to any of four lanes.
  /// Requires: if only one factor is signed, it is the right one.
  virtual Value *addByteProducts(Builder &B, Value *Sum, Bytes Left,
                                 Bytes Right, bool Loose) const;
  /// Whether one instruction multiplies two rows of eight bytes by two columns.
  virtual bool addsByteTiles() const { return false; }
  /// If so: in each 128 bits, lane `2 * r + c` gets the products of row r and
  /// column c. Requires: if only one factor is signed, it is the columns.
  virtual Value *addByteTiles(Builder &B, Value *Sum, Bytes Rows,
                              Bytes Columns) const;
  /// Whether addPairs is an instruction, for factors of \p Bits.
  virtual bool addsPairsOf(unsigned /*Bits*/) const { return false; }
  /// Two adjacent products to a lane: of signed shorts, or of an unsigned byte
  /// and a signed one. Requires: two such products of bytes fit a signed short.
  virtual Value *addPairs(Builder &B, Value *Sum, Value *Left,
                          Value *Right) const;
  /// Whether addDistances is an instruction.
  virtual bool addsDistances() const { return false; }
  /// The distances between unsigned bytes, loosely.
  virtual Value *addDistances(Builder &B, Value *Sum, Value *Left,
                              Value *Right) const;
  /// Whether one instruction turns each half of a byte into an entry of a
  /// table.
  virtual bool looksUpNibbles() const { return false; }
  /// If so: two registers of bytes from one, the low half of each first.
  virtual std::pair<Value *, Value *>
  lookUpNibbles(Builder &B, Value *Packed, llvm::Constant *Table) const;
  /// The low half of the product of two polynomials over GF(2).
  virtual Value *multiplyCarryless(Builder &B, Value *Left, Value *Right) const;

  // Reals.

  virtual bool hasFMA() const { return false; }
  /// Whether it adds products of \p Short reals to floats as they are. For
  /// `bfloat`, that may round in any way and flush denormals.
  virtual bool addsRealPairs(llvm::Type * /*Short*/) const { return false; }
  /// If so: two products to a lane, loosely.
  virtual Value *addRealPairs(Builder &B, Value *Sum, Value *Left,
                              Value *Right) const;
  /// Whether `floor` and its kin are instructions.
  virtual bool roundsVectors() const { return false; }
  /// Whether the minimum that is one instruction is the one that keeps a NaN.
  virtual bool minimumKeepsNaN() const { return false; }
  /// Whether the back end converts vectors of `half` without a call.
  virtual bool convertsHalves() const { return true; }
  /// Whether the back end rounds to `bfloat` by an instruction that takes
  /// denormals for 0.
  virtual bool flushesBFloats() const { return false; }
  /// Whether the libraries of -fveclib may be called.
  virtual bool callsVectorLibraries() const { return true; }
  /// How many constants lookUpReals chooses from in a register like \p Reals.
  virtual unsigned realsToLookUp(llvm::Type * /*Reals*/) const { return 0; }
  virtual Value *lookUpReals(Builder &B, llvm::Type *Reals,
                             llvm::ArrayRef<double> Entries,
                             Value *Indices) const;

  enum class Scaling : uint8_t { None, LosesNaN, KeepsNaN };
  /// Whether it has `scale`, and what that does with a power that is NaN.
  virtual Scaling scalingOf(llvm::Type * /*Reals*/) const {
    return Scaling::None;
  }
  /// X * 2^floor(Power). One that loses a NaN takes whole powers only.
  virtual Value *scale(Builder &B, Value *X, Value *Power) const;
  virtual bool splitsReals(llvm::Type * /*Reals*/) const { return false; }
  /// If so: the mantissa from 1 to 2, or NaN if negative, and the exponent as a
  /// real. It takes denormals and infinities.
  virtual std::pair<Value *, Value *> splitReals(Builder &B, Value *X) const;
  /// A Boolean: that the program has not made any floating-point exception
  /// trap, as `feenableexcept` does.
  virtual Value *floatTrapsAreOff(Builder &B) const { return B.getTrue(); }

  // Whole functions.

  /// What keeps the sums of outer products of \p Owner in tiles, or null.
  virtual std::unique_ptr<block::MatrixUnit>
  matrixUnitFor(block::Widener &Owner) const;
  /// Restates what LLVM has made of lowered code, where the back end would miss
  /// an instruction. Returns whether \p F changed.
  virtual bool useOwnInstructions(llvm::Function & /*F*/) const {
    return false;
  }

protected:
  virtual bool keepsRegistersWhole(const llvm::Function & /*F*/) const {
    return true;
  }
  /// A permute of up to 128 bits, by shuffleBytes.
  Value *permuteByBytes(Builder &B, Value *Source, Value *Indices) const;
  /// The product of two bytes fits a short.
  static Value *multiplyAsShorts(Builder &B, Bytes Left, Bytes Right);
  /// Whether it has an extension, named as in LLVM's `target-features`.
  bool has(llvm::StringRef Feature) const;

  const llvm::TargetTransformInfo &TTI;
  const llvm::DataLayout &DL;
  unsigned RegisterBits = 128;
  CostTable Costs;

private:
  llvm::StringRef Features;
};

/// Likewise for \p F.
bool hasFeature(const llvm::Function &F, llvm::StringRef Feature);

/// The CPU that `-mtune` names, or else the one that \p F is compiled for.
llvm::StringRef tunedCPU(const llvm::Function &F);

/// Has code in \p To made as it would be in \p From: for the same machine, and
/// under the same sanitizers.
void copyTarget(const llvm::Function &From, llvm::Function &To);

} // namespace lanewise

#endif
