#include "analysis/Sum.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise {

using namespace PatternMatch;

constexpr unsigned MaxDepth = 6;

Sum::Sum(Value *V, const DataLayout &DL) {
  if (V->getType()->isPointerTy())
    addPointer(V, DL);
  else
    add(V, /*Signed=*/true, 1, DL);
}

void Sum::addPointer(Value *Pointer, const DataLayout &DL) {
  Base = Pointer;
  Bits = DL.getIndexTypeSizeInBits(Pointer->getType());
  if (Bits != DL.getPointerSizeInBits() || Bits > 64)
    return;
  for (unsigned Depth = 0; Depth != MaxDepth; ++Depth) {
    auto *Address = dyn_cast<GEPOperator>(Base);
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Constant(Bits, 0);
    if (!Address || !Address->collectOffset(DL, Bits, Indices, Constant) ||
        any_of(Indices.keys(), [](const Value *Index) {
          return Index->getType()->getScalarSizeInBits() > 64;
        }))
      return;
    Base = Address->getPointerOperand();
    Offset = SignExtend64(Offset + Constant.getSExtValue(), Bits);
    for (const auto &[Index, Scale] : Indices)
      add(Index, /*Signed=*/true, Scale.getSExtValue(), DL);
  }
}

/// Whether extending the result of \p Op is the same as extending its operands.
static bool distributes(const BinaryOperator &Op, bool Signed, unsigned Bits) {
  if (const auto *Or = dyn_cast<PossiblyDisjointInst>(&Op))
    return Or->isDisjoint();
  return isa<OverflowingBinaryOperator>(Op) &&
         (Op.getType()->getScalarSizeInBits() >= Bits ||
          (Signed ? Op.hasNoSignedWrap() : Op.hasNoUnsignedWrap()));
}

void Sum::add(Value *V, bool Signed, uint64_t Scale, const DataLayout &DL,
              unsigned Depth) {
  Signed |= V->getType()->getScalarSizeInBits() >= Bits;
  Scale = SignExtend64(Scale, Bits);
  auto Extended = [&](const APInt &C) -> uint64_t {
    return Signed ? C.getSExtValue() : C.getZExtValue();
  };
  const APInt *C = nullptr;
  if (match(V, m_APInt(C))) {
    Offset = SignExtend64(Offset + Scale * Extended(*C), Bits);
    return;
  }

  Value *Narrow = nullptr;
  if (Signed && match(V, m_SExtLike(m_Value(Narrow))))
    return add(Narrow, /*Signed=*/true, Scale, DL, Depth);
  if (match(V, m_ZExt(m_Value(Narrow))))
    return add(Narrow, /*Signed=*/false, Scale, DL, Depth);

  if (auto *Op = dyn_cast<BinaryOperator>(V);
      Op && Depth != MaxDepth && distributes(*Op, Signed, Bits)) {
    auto AddOperand = [&](unsigned Index, uint64_t Times) {
      add(Op->getOperand(Index), Signed, Scale * Times, DL, Depth + 1);
    };
    if (match(Op, m_Mul(m_Value(), m_APInt(C))))
      return AddOperand(0, Extended(*C));
    if (match(Op, m_Shl(m_Value(), m_APInt(C))) && C->ult(64))
      return AddOperand(0, uint64_t{1} << C->getZExtValue());
    bool Subtracts = Op->getOpcode() == Instruction::Sub;
    if (Subtracts || match(Op, m_AddLike(m_Value(), m_Value()))) {
      AddOperand(0, 1);
      return AddOperand(1, Subtracts ? -1 : 1);
    }
  }

  auto *Same = find_if(Terms, [&](const Term &T) {
    return T.Factor == V && T.Signed == Signed;
  });
  if (Same == Terms.end())
    Terms.push_back({.Factor = V, .Signed = Signed, .Scale = Scale});
  else
    Same->Scale = SignExtend64(Same->Scale + Scale, Bits);
}

void Sum::unwind(function_ref<Recurrence(PHINode &)> RecurrenceOf,
                 const DataLayout &DL) {
  auto Of = [&](Value *V) {
    auto *Phi = dyn_cast_if_present<PHINode>(V);
    return Phi ? RecurrenceOf(*Phi) : std::nullopt;
  };
  for (const Term &T : std::exchange(Terms, {})) {
    if (Recurrence Values = Of(T.Factor)) {
      Sum Next;
      Next.Bits = Bits;
      Next.add(Values->second, T.Signed, T.Scale, DL);
      if (equal(Next.Terms, ArrayRef(T))) {
        Step += Next.Offset;
        add(Values->first, T.Signed, T.Scale, DL);
        continue;
      }
      // A rotated loop may keep what a counter was an iteration before.
      if (Recurrence Ahead = Of(Values->second);
          Ahead && T.Factor->getType()->isIntegerTy(64)) {
        Sum Start(Values->first, DL), Second(Ahead->first, DL);
        Sum Later(Ahead->second, DL);
        if (equal(Later.Terms, Sum(Values->second, DL).Terms) &&
            Start.sharesVariables(Second) &&
            Second.Offset - Start.Offset == Later.Offset) {
          Step += T.Scale * Later.Offset;
          add(Values->first, T.Signed, T.Scale, DL);
          continue;
        }
      }
    }
    add(T.Factor, T.Signed, T.Scale, DL, MaxDepth);
  }
  if (Recurrence Values = Of(Base)) {
    if (Sum Next(Values->second, DL); Next.Base == Base && Next.Terms.empty()) {
      Step += Next.Offset;
      addPointer(Values->first, DL);
    }
  }
}

Sum SumCache::of(Value *Pointer) {
  if (auto Found = Known.find(Pointer); Found != Known.end())
    return Found->second;
  Sum Own(Pointer, DL);
  if (Own.Base != Pointer && isa<GEPOperator>(Own.Base)) {
    Sum Rest = std::exchange(Own, of(Own.Base));
    Own.Offset += Rest.Offset;
    for (const Sum::Term &T : Rest.Terms)
      Own.add(T.Factor, T.Signed, T.Scale, DL, MaxDepth);
  }
  erase_if(Own.Terms, [](const Sum::Term &T) { return T.Scale == 0; });
  return Known[Pointer] = Own;
}

Sum unwound(Value *V, const pssa::Loop &Around, const DataLayout &DL) {
  Sum Result(V, DL);
  Result.unwind(
      [&](PHINode &Phi) -> Sum::Recurrence {
        for (pssa::Mu Carried : Around.Mus)
          if (Carried.Node == &Phi)
            return std::pair(Carried.initial(), Carried.next());
        return std::nullopt;
      },
      DL);
  return Result;
}

bool Sum::sharesVariables(const Sum &Other) const {
  return Base == Other.Base && std::ranges::is_permutation(Terms, Other.Terms);
}

} // namespace lanewise
