/// \file
/// The language in which the vector math functions are written: arithmetic on a
/// `Num` emits instructions on one register of floats or doubles, with the best
/// that the target has for each step.
///
/// No instruction has fast-math flags, so LLVM keeps every rounding.

#ifndef LANEWISE_SIMD_MATHBUILDER_H
#define LANEWISE_SIMD_MATHBUILDER_H

#include "llvm/IR/IRBuilder.h"

#include <cmath>
#include <concepts>

namespace lanewise::simd::math {

class Builder;

/// A register of reals, of integers as wide, or of Booleans. A literal takes
/// the type of the register that it is combined with.
class Num {
public:
  Num(Builder &B, llvm::Value *V) : B(&B), V(V) {}
  Num(double Literal) : Real(Literal) {}
  Num(std::integral auto Literal) : Real(Literal), Integer(Literal) {}

  bool isLiteral() const { return !V; }
  Builder &builder() const { return *B; }
  llvm::Value *value() const { return V; }
  llvm::Type *type() const { return V->getType(); }
  bool isReal() const { return type()->isFPOrFPVectorTy(); }
  bool isDouble() const { return type()->getScalarSizeInBits() == 64; }
  /// The stored bits of the mantissa, and the bias of the exponent.
  int fractionBits() const { return isDouble() ? 52 : 23; }
  int bias() const { return isDouble() ? 1023 : 127; }

  /// This, as a register of the type of \p Model if it is a literal.
  Num like(Num Model) const;

private:
  Builder *B = nullptr;
  llvm::Value *V = nullptr;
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
  explicit Builder(llvm::Function &F);

  const bool HasFMA;
  const bool HasAVX2;
  /// The angles that are reduced already, for a sine and a cosine to share.
  llvm::SmallDenseMap<llvm::Value *, Angle> Angles;
};

/// Whether \p F has instructions that round a register to integers.
bool hasRounding(const llvm::Function &F);
/// Whether \p X fills a register of AVX-512.
bool isAVX512(Num X);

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
/// These keep a NaN in \p X.
inline Num atMost(Num X, Num Limit) { return select(Limit < X, Limit, X); }
inline Num atLeast(Num X, Num Limit) { return select(Limit > X, Limit, X); }
inline Num clamp(Num X, Num Low, Num High) {
  return atMost(atLeast(X, Low), High);
}

/// The same bits as the other kind of number.
Num bitsOf(Num Real);
Num fromBits(Num Integer);
/// Requires: the value fits in 32 bits.
Num toReal(Num Integer);

Num abs(Num X);
Num sqrt(Num X);
Num copySign(Num Magnitude, Num Sign);
/// \p X, negated where the top bit of the integer \p Sign is set.
Num flipSign(Num X, Num Sign);
/// Ties go to even.
Num roundToNearest(Num X);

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

/// On AVX-512: X * 2^floor(Power), the exponent as a real, and the mantissa
/// from 1 to 2 or NaN if negative. Each takes denormals and infinities.
Num scaleAVX512(Num X, Num Power);
Num exponentAVX512(Num X);
Num mantissaAVX512(Num X);

/// Replaces \p Values by what \p Mend makes of them, in a branch that is taken
/// only if \p Condition holds in some lane. Mend must suit the other lanes too.
void ifAny(Num Condition, llvm::ArrayRef<Num *> Values,
           llvm::function_ref<void()> Mend);

} // namespace lanewise::simd::math

#endif
