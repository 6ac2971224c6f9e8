/// \file
/// The language in which the vector math functions are written: arithmetic on a
/// `Num` emits vector instructions, with the best that the target has for each
/// step.
///
/// No instruction has fast-math flags, so LLVM keeps every rounding.

#ifndef LANEWISE_LOWER_MATH_MATHBUILDER_H
#define LANEWISE_LOWER_MATH_MATHBUILDER_H

#include "target/Target.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Allocator.h"

#include <cmath>
#include <concepts>

namespace lanewise::lower::math {

class Builder;

/// Reals, integers as wide, or Booleans, in a few registers of one type. Each
/// step is taken for all of them before the next, because a processor cannot
/// look ahead as far as a whole function. A literal takes the type of what it
/// is combined with.
class Num {
public:
  Num(Builder &B, llvm::ArrayRef<llvm::Value *> Registers);
  Num(double Literal) : Real(Literal) {}
  Num(std::integral auto Literal) : Real(Literal), Integer(Literal) {}

  bool isLiteral() const { return Values.empty(); }
  Builder &builder() const { return *B; }
  llvm::ArrayRef<llvm::Value *> registers() const { return Values; }
  llvm::Type *type() const { return Values.front()->getType(); }
  const Target &target() const;
  bool isReal() const { return type()->isFPOrFPVectorTy(); }
  bool isDouble() const { return type()->getScalarSizeInBits() == 64; }
  /// The stored bits of the mantissa, and the bias of the exponent.
  int fractionBits() const { return isDouble() ? 52 : 23; }
  int bias() const { return isDouble() ? 1023 : 127; }

  /// This, in registers like those of \p Model if it is a literal.
  Num like(Num Model) const;

private:
  Builder *B = nullptr;
  llvm::ArrayRef<llvm::Value *> Values;
  double Real = 0;
  int64_t Integer = 0;
};

/// The sum of two reals, which together have twice the precision.
struct Pair {
  Num High, Low;
};

/// Constants that differ between the two precisions.
struct Table {
  llvm::ArrayRef<double> operator()(Num For) const {
    return For.isDouble() ? Double : Single;
  }
  std::initializer_list<double> Single, Double;
};

/// An angle as Rest + Quadrant * pi/2.
struct Angle {
  Num Rest, Quadrant;
};

class Builder : public llvm::IRBuilder<> {
public:
  Builder(llvm::LLVMContext &Context, const Target &Machine)
      : IRBuilder(Context), Machine(Machine), HasFMA(Machine.hasFMA()) {}

  llvm::Function &function() const { return *BB->getParent(); }

  const Target &Machine;
  const bool HasFMA;
  /// The angles that are reduced already, for a sine and a cosine to share.
  llvm::DenseMap<llvm::ArrayRef<llvm::Value *>, Angle> Angles;
  /// Holds the lists of registers, so that a `Num` is cheap to copy.
  llvm::BumpPtrAllocator Lists;
};

Num operator+(Num A, Num B);
Num operator-(Num A, Num B);
Num operator*(Num A, Num B);
Num operator/(Num A, Num B);
Num operator&(Num A, Num B);
Num operator|(Num A, Num B);
Num operator^(Num A, Num B);
Num operator<<(Num A, Num B);
/// Keeps the sign.
Num operator>>(Num A, Num B);
Num operator-(Num A);
Num operator!(Num A);
/// Integers are signed. Only `!=` holds of a NaN.
Num operator<(Num A, Num B);
Num operator<=(Num A, Num B);
Num operator==(Num A, Num B);
inline Num operator>(Num A, Num B) { return B < A; }
inline Num operator>=(Num A, Num B) { return B <= A; }
inline Num operator!=(Num A, Num B) { return !(A == B); }

/// Requires: one of the two values is no literal.
Num select(Num Condition, Num Then, Num Else);
/// These keep a NaN in \p X, and on some targets one in \p Limit too.
Num atMost(Num X, Num Limit);
Num atLeast(Num X, Num Limit);
inline Num clamp(Num X, Num Low, Num High) {
  return atMost(atLeast(X, Low), High);
}

/// The same bits as the other kind of number.
Num bitsOf(Num Real);
Num fromBits(Num Integer);
/// Requires: the value fits in 32 bits.
Num toReal(Num Integer);
/// A real, or a signed integer, as a real of another type.
Num convert(Num X, llvm::Type *Element);

Num abs(Num X);
Num sqrt(Num X);
Num copySign(Num Magnitude, Num Sign);
/// \p X, negated where the top bit of the integer \p Sign is set.
Num flipSign(Num X, Num Sign);
/// As `rint` does.
Num roundToNearest(Num X);
Num floor(Num X);

/// A * B + C, with one rounding or two.
Num mulAdd(Num A, Num B, Num C);
/// The same where the sum cancels, so that the product must not be rounded.
Num residual(Num A, Num B, Num C);
/// A * B, which even -ffp-contract=fast does not fuse with what uses it.
Num roundedProduct(Num A, Num B);
Pair exactProduct(Num A, Num B);
/// Requires: \p Large is 0, or has no lower exponent than \p Small.
Pair exactSum(Num Large, Num Small);
Num polynomial(Num X, llvm::ArrayRef<double> Coefficients);

/// Adding this to a small number rounds it to an integer, which the low bits of
/// the sum then hold.
inline double shifter(Num For) { return For.isDouble() ? 0x1.8p52 : 0x1.8p23; }
/// 2 to the power in the low bits of \p Integer, which must give a normal
/// number.
Num powerOfTwo(Num Integer);

/// Whether `lookUp` takes one instruction for this many entries.
bool canLookUp(Num Like, size_t Entries);
/// The entry that the low bits of \p Index choose.
Num lookUp(llvm::ArrayRef<double> Entries, Num Index);

/// The target's instructions of these names, which it may lack.
Num scale(Num X, Num Power);
std::pair<Num, Num> splitReals(Num X);

/// Replaces \p Values by what \p Mend makes of them, in a branch that is taken
/// only if \p Condition holds in some lane. Mend must suit the other lanes too.
void ifAny(Num Condition, llvm::ArrayRef<Num *> Values,
           llvm::function_ref<void()> Mend);

/// Replaces \p Values by what \p Step makes of them, again and again until the
/// condition that it returns holds in no lane.
void repeatWhileAny(llvm::ArrayRef<Num *> Values,
                    llvm::function_ref<Num()> Step);

} // namespace lanewise::lower::math

#endif
