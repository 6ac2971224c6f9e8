/// \file
/// Compares each function of <ripple.h> with a scalar model, for each element
/// type and shape, with and without a mask. The product is too large for one
/// program, so a build holds only the part numbered PART out of PARTS.

#include "bfloat.h"
#include "check.h"
#include <ripple.h>

#include <string.h>

template <class T> constexpr bool IsInteger = __is_integral(T);

template <unsigned SizeX, unsigned SizeY = 1, unsigned SizeZ = 1> struct Shape {
  static constexpr unsigned X = SizeX, Y = SizeY, Z = SizeZ, Size = X * Y * Z;
  static constexpr unsigned Dims = Z > 1 ? 7 : Y > 1 ? 3 : 1;
};

/// What a kernel is given: two values, an integer and a mask for each lane.
template <class T> struct Inputs {
  unsigned X, Y, Size;
  T *A, *B;
  int *C;
  bool *Active;
  int Scalar;

  /// Whether two lanes differ only along \p Dims.
  bool inLine(unsigned K, unsigned L, unsigned Dims) const {
    return (Dims & 1 || K % X == L % X) &&
           (Dims & 2 || K / X % Y == L / X % Y) &&
           (Dims & 4 || K / X / Y == L / X / Y);
  }
  bool chosen(unsigned K) const { return Active[K] && C[K] > 0; }
  unsigned wrap(int64_t K) const { return (K % Size + Size) % Size; }
};

/// One lane of the inputs.
template <class T> struct Lane {
  ripple_block_t Block;
  T A, B;
  int C, Scalar;
};

/// An operation has `apply`, which is Ripple code, and `model`, which gives the
/// result of an active lane K. It may replace these defaults.
struct Operation {
  template <class T, class S> static constexpr bool Accepts = true;
  template <class T> static T sample(unsigned) {
    if constexpr (IsInteger<T>) {
      uint64_t Bits = uint64_t{randomBits()} << 32 | randomBits();
      return T(Bits >> (randomInt(0, 2) ? 0 : randomInt(0, 63)));
    } else {
      return T(float(randomInt(-200, 200)) / 4);
    }
  }
};

//===--- Reductions and scans ---------------------------------------------===//

// Floating-point samples keep sums and products exact in every order.
struct Add : Operation {
  template <class T> static T sample(unsigned K) {
    return IsInteger<T> ? Operation::sample<T>(K) : T(float(randomInt(-3, 3)));
  }
  template <class T> static T combine(T A, T B) {
    if constexpr (IsInteger<T>)
      return T(uint64_t(A) + uint64_t(B));
    else
      return A + B;
  }
};

struct Mul : Operation {
  template <class T> static T sample(unsigned K) {
    if constexpr (IsInteger<T>)
      return Operation::sample<T>(K) | 1;
    else
      return T((randomInt(0, 1) ? 1.0F : -1.0F) * (K % 7 == 2 ? 2 : 1));
  }
  template <class T> static T combine(T A, T B) {
    if constexpr (IsInteger<T>)
      return T(uint64_t(A) * uint64_t(B));
    else
      return A * B;
  }
};

template <bool Greatest, bool KeepsNaN> struct Extreme : Operation {
  template <class T, class>
  static constexpr bool Accepts = !KeepsNaN || !IsInteger<T>;
  template <class T> static T sample(unsigned K) {
    if constexpr (!IsInteger<T>)
      if (randomInt(0, KeepsNaN ? 60 : 5) == 0)
        return T(__builtin_nanf(""));
    return Operation::sample<T>(K);
  }
  template <class T> static T combine(T A, T B) {
    if (A != A || B != B)
      return (A != A) == KeepsNaN ? A : B;
    return (A > B) == Greatest ? A : B;
  }
};
using Min = Extreme<false, false>;
using Max = Extreme<true, false>;
using Minimum = Extreme<false, true>;
using Maximum = Extreme<true, true>;

template <char Op> struct Bitwise : Operation {
  template <class T, class> static constexpr bool Accepts = IsInteger<T>;
  template <class T> static T sample(unsigned K) {
    uint64_t Sparse =
        randomInt(0, 7) ? 0 : uint64_t{1} << randomInt(0, 8 * sizeof(T) - 1);
    return Op == '^' ? Operation::sample<T>(K)
                     : T(Op == '&' ? ~Sparse : Sparse);
  }
  template <class T> static T combine(T A, T B) {
    return Op == '&' ? A & B : Op == '|' ? A | B : A ^ B;
  }
};

template <class Op, unsigned Dims, bool IsScan> struct Combination : Op {
  template <class T, class S>
  static constexpr bool Accepts = Op::template Accepts<T, S> && Dims <= S::Dims;
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    T Result = In.A[K];
    for (unsigned L = 0; L < (IsScan ? K : In.Size); ++L)
      if (L != K && In.Active[L] && In.inLine(K, L, Dims))
        Result = Op::combine(Result, In.A[L]);
    return Result;
  }
};

#define COMBINATION(Name, Function, Op, IsScan)                                \
  template <unsigned Dims> struct Name : Combination<Op, Dims, IsScan> {       \
    template <class, class T> static T apply(Lane<T> In) {                     \
      return Function(Dims, In.A);                                             \
    }                                                                          \
  }
COMBINATION(ReduceAdd, ripple_reduceadd, Add, false);
COMBINATION(ReduceMul, ripple_reducemul, Mul, false);
COMBINATION(ReduceMin, ripple_reducemin, Min, false);
COMBINATION(ReduceMax, ripple_reducemax, Max, false);
COMBINATION(ReduceMinimum, ripple_reduceminimum, Minimum, false);
COMBINATION(ReduceMaximum, ripple_reducemaximum, Maximum, false);
COMBINATION(ReduceAnd, ripple_reduceand, Bitwise<'&'>, false);
COMBINATION(ReduceOr, ripple_reduceor, Bitwise<'|'>, false);
COMBINATION(ReduceXor, ripple_reducexor, Bitwise<'^'>, false);
COMBINATION(ScanAdd, ripple_scanadd, Add, true);
COMBINATION(ScanMul, ripple_scanmul, Mul, true);
COMBINATION(ScanMin, ripple_scanmin, Min, true);
COMBINATION(ScanMax, ripple_scanmax, Max, true);
COMBINATION(ScanAnd, ripple_scanand, Bitwise<'&'>, true);
COMBINATION(ScanOr, ripple_scanor, Bitwise<'|'>, true);
COMBINATION(ScanXor, ripple_scanxor, Bitwise<'^'>, true);

template <unsigned Dims> struct Vote : Operation {
  template <class, class S> static constexpr bool Accepts = Dims <= S::Dims;
  template <class, class T> static T apply(Lane<T> In) {
    return T(ripple_count(Dims, In.A < In.B) + ripple_any(Dims, In.C > 90) * 8 +
             ripple_all(Dims, In.C < 80) * 16);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    int Count = 0, Any = 0, All = 1;
    for (unsigned L = 0; L < In.Size; ++L) {
      if (!In.Active[L] || !In.inLine(K, L, Dims))
        continue;
      Count += In.A[L] < In.B[L];
      Any |= In.C[L] > 90;
      All &= In.C[L] < 80;
    }
    return T(Count + Any * 8 + All * 16);
  }
};

//===--- Moving lanes -----------------------------------------------------===//

template <unsigned Dims> struct SliceAndBroadcast : Operation {
  template <class, class S> static constexpr bool Accepts = Dims <= S::Dims;
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_broadcast(In.Block, Dims,
                            ripple_slice(In.A, Dims & 1 ? 2 : -1,
                                         Dims & 2 ? 1 : -1, Dims & 4 ? 0 : -1));
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    unsigned X = Dims & 1 ? 2 : K % In.X, Y = Dims & 2 ? 1 : K / In.X % In.Y,
             Z = Dims & 4 ? 0 : K / In.X / In.Y;
    return In.A[X + In.X * (Y + In.Y * Z)];
  }
};

static size_t reverse(size_t K, size_t N) { return N - 1 - K; }
static size_t scramble(size_t K, size_t N) { return (K * K + 5 * K + 1) % N; }
static size_t interleave(size_t K, size_t N) { return K / 2 + K % 2 * N; }
static size_t scramblePair(size_t K, size_t N) { return scramble(K, 2 * N); }

template <size_t Index(size_t, size_t)> struct Shuffle : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_shuffle(In.A, Index);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    return In.A[Index(K, In.Size)];
  }
};

template <size_t Index(size_t, size_t)> struct ShufflePair : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_shuffle_pair(In.A, In.B, Index);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    size_t From = Index(K, In.Size);
    return From < In.Size ? In.A[From] : In.B[From - In.Size];
  }
};

struct Permute : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_permute(In.A, In.C);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    return In.A[In.wrap(In.C[K])];
  }
};

template <int Constant> struct Rotate : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_rotate(In.A, Constant ? Constant : In.Scalar);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    return In.A[In.wrap(int(K) + (Constant ? Constant : In.Scalar))];
  }
};

struct Compress : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_compress(In.C > 0, In.A);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    for (unsigned L = 0; L < In.Size; ++L)
      if (In.chosen(L) && K-- == 0)
        return In.A[L];
    return T();
  }
};

struct Expand : Operation {
  template <class, class T> static T apply(Lane<T> In) {
    return ripple_expand(In.C > 0, In.A);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    unsigned Before = 0;
    for (unsigned L = 0; L < K; ++L)
      Before += In.chosen(L);
    return In.chosen(K) ? In.A[Before] : T();
  }
};

/// The odd elements of A followed by B.
struct StackAndReshape : Operation {
  template <class S, class T> static T apply(Lane<T> In) {
    ripple_block_t Flat = ripple_set_block_shape(0, S::Size);
    T Both =
        ripple_stack(ripple_set_block_shape(0, S::Size, 2),
                     ripple_reshape(Flat, In.A), ripple_reshape(Flat, In.B));
    T Pairs = ripple_reshape(ripple_set_block_shape(0, 2, S::Size), Both);
    return ripple_reshape(In.Block, ripple_slice(Pairs, 1));
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    unsigned From = 2 * K + 1;
    return From < In.Size ? In.A[From] : In.B[From - In.Size];
  }
};

/// Reverses all the bytes of A.
struct Reinterpret : Operation {
  template <class S, class T> static T apply(Lane<T> In) {
    ripple_block_t Bytes = ripple_set_block_shape(0, S::Size * sizeof(T));
    return ripple_reinterp<T>(
        In.Block, ripple_shuffle(ripple_reinterp_u8(Bytes, In.A), reverse));
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    uint64_t Bits = 0;
    memcpy(&Bits, &In.A[In.Size - 1 - K], sizeof(T));
    Bits = __builtin_bswap64(Bits) >> (64 - 8 * sizeof(T));
    T Result;
    memcpy(&Result, &Bits, sizeof(T));
    return Result;
  }
};

/// Replaces lane 1 by way of a native vector.
struct NativeVector : Operation {
  template <class S, class T> static T apply(Lane<T> In) {
    auto Native = ripple_to_vec<S::Size>(In.A);
    Native[1] = Native[S::Size - 1];
    return vec_to_ripple(In.Block, Native);
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    return In.A[K == 1 ? In.Size - 1 : K];
  }
};

template <char Op> struct Saturate : Operation {
  template <class T, class> static constexpr bool Accepts = IsInteger<T>;
  template <class, class T> static T apply(Lane<T> In) {
    return Op == '+'   ? ripple_add_sat(In.A, In.B)
           : Op == '-' ? ripple_sub_sat(In.A, In.B)
                       : ripple_shl_sat(In.A, In.C & (8 * sizeof(T) - 1));
  }
  template <class T> static T model(const Inputs<T> &In, unsigned K) {
    constexpr int Bits = 8 * sizeof(T);
    __int128 A = In.A[K], B = In.B[K];
    __int128 Low = T(-1) < 0 ? -(__int128{1} << (Bits - 1)) : 0;
    __int128 High = Low + (__int128{1} << Bits) - 1;
    __int128 Exact = Op == '+'   ? A + B
                     : Op == '-' ? A - B
                                 : A << (In.C[K] & (Bits - 1));
    return T(Exact < Low ? Low : Exact > High ? High : Exact);
  }
};

//===--- The sweep --------------------------------------------------------===//

template <class Op, class T, class S, bool Masked>
KERNEL static void kernel(const Inputs<T> &In, T *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, S::X, S::Y, S::Z);
  size_t K = ripple_id(Block, 0) +
             S::X * (ripple_id(Block, 1) + S::Y * ripple_id(Block, 2));
  Lane<T> Mine = {Block, In.A[K], In.B[K], In.C[K], In.Scalar};
  if (!Masked || In.Active[K])
    Out[K] = Op::template apply<S>(Mine);
}

static int Checked;

template <class T> static long double exact(T X) {
  if constexpr (IsInteger<T>)
    return X;
  else
    return asDouble(X);
}

template <class T>
__attribute__((noinline)) static void
check(const char *Name, Inputs<T> In, bool Masked, T Sample(unsigned),
      void Kernel(const Inputs<T> &, T *),
      T Model(const Inputs<T> &, unsigned)) {
  In.A = GUARDED(T, In.Size);
  In.B = GUARDED_FRONT(T, In.Size);
  In.C = GUARDED(int, In.Size);
  In.Active = GUARDED(bool, In.Size);
  T *Out = GUARDED(T, In.Size);
  // From no active lane to all of them.
  for (int Density = 0; Density <= 8; ++Density) {
    In.Scalar = randomInt(-200, 200);
    for (unsigned K = 0; K < In.Size; ++K) {
      In.A[K] = Sample(K);
      Out[K] = In.B[K] = Sample(K);
      In.C[K] = randomInt(-99, 99);
      In.Active[K] = !Masked || randomInt(0, 7) < Density;
    }
    Kernel(In, Out);
    for (unsigned K = 0; K < In.Size; ++K)
      checkNear(exact(Out[K]), exact(In.Active[K] ? Model(In, K) : In.B[K]), 0,
                Name, K, __FILE__, __LINE__);
  }
  ++Checked;
}

/// The part that holds a case. Neighbours land far apart.
constexpr unsigned partOf(unsigned Op, unsigned Type, unsigned Form) {
  uint64_t Mixed = (Op << 16 | Type << 8 | Form) * 0x9e3779b97f4a7c15;
  return ((Mixed ^ Mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32) % PARTS;
}

template <class Op, class T, class S, bool Masked> static void checkCase() {
  Inputs<T> In = {};
  In.X = S::X;
  In.Y = S::Y;
  In.Size = S::Size;
  check<T>(__PRETTY_FUNCTION__, In, Masked, Op::template sample<T>,
           kernel<Op, T, S, Masked>, Op::template model<T>);
}

template <class... Types> struct List {
  static constexpr unsigned Size = sizeof...(Types);
  template <unsigned I> using At = __type_pack_element<I, Types...>;
};

#define ALONG_EACH(Op) Op<1>, Op<2>, Op<3>, Op<5>, Op<7>
using Operations =
    List<ALONG_EACH(ReduceAdd), ALONG_EACH(ReduceMul), ALONG_EACH(ReduceMin),
         ALONG_EACH(ReduceMax), ALONG_EACH(ReduceMinimum),
         ALONG_EACH(ReduceMaximum), ALONG_EACH(ReduceAnd), ALONG_EACH(ReduceOr),
         ALONG_EACH(ReduceXor), ALONG_EACH(ScanAdd), ALONG_EACH(ScanMul),
         ALONG_EACH(ScanMin), ALONG_EACH(ScanMax), ALONG_EACH(ScanAnd),
         ALONG_EACH(ScanOr), ALONG_EACH(ScanXor), ALONG_EACH(Vote),
         ALONG_EACH(SliceAndBroadcast), Shuffle<reverse>, Shuffle<scramble>,
         ShufflePair<interleave>, ShufflePair<scramblePair>, Permute, Rotate<0>,
         Rotate<-5>, Compress, Expand, StackAndReshape, Reinterpret,
         NativeVector, Saturate<'+'>, Saturate<'-'>, Saturate<'<'>>;
#if HAS_HALVES && !defined(__riscv)
using Half = _Float16;
using BFloat = __bf16;
#else
using Half = float;
using BFloat = double;
#endif
using Elements = List<char, signed char, unsigned char, short, unsigned short,
                      int, unsigned, long, unsigned long, long long,
                      unsigned long long, Half, BFloat, float, double>;
using Shapes = List<Shape<3>, Shape<16>, Shape<42>, Shape<67>, Shape<16, 3>,
                    Shape<5, 4>, Shape<4, 3, 2>>;

/// The cases of this part, found without instantiating any of the others.
struct Cases {
  constexpr Cases() {
    for (unsigned Op = 0; Op < Operations::Size; ++Op)
      for (unsigned Type = 0; Type < Elements::Size; ++Type)
        for (unsigned Form = 0; Form < 2 * Shapes::Size; ++Form)
          if (partOf(Op, Type, Form) == PART)
            All[Size++] = {Op, Type, Form};
  }
  struct Case {
    unsigned Op, Type, Form;
  } All[2 * 2 * Operations::Size * Elements::Size * Shapes::Size / PARTS] = {};
  unsigned Size = 0;
};
constexpr Cases Chosen;

template <unsigned I> static void checkIfAccepted() {
  constexpr Cases::Case Case = Chosen.All[I];
  using Op = Operations::At<Case.Op>;
  using T = Elements::At<Case.Type>;
  using S = Shapes::At<Case.Form / 2>;
  if constexpr (Op::template Accepts<T, S>)
    checkCase<Op, T, S, Case.Form % 2>();
}

template <class, unsigned... I> struct Runner {
  static void run() { (checkIfAccepted<I>(), ...); }
};

int main() {
  __make_integer_seq<Runner, unsigned, Chosen.Size>::run();
  CHECK(Checked > 0);
}
