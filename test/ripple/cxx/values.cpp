// Ordinary C++ on small values is vector code, with no gather and no call for
// each lane.
// RUN: %run-everywhere --like-sequential %s --targets=avx2 --levels=2 -std=c++20
// RUN: %run-everywhere --like-sequential %s --targets=neon --levels=0 -std=c++20
// RUN: %cxx %{avx512} -std=c++20 -S -emit-llvm -Rpass-missed=ripple -Xclang -verify %s -o %t.ll
// RUN: %cxx %{sve512} -std=c++20 -S -emit-llvm -Rpass-missed=ripple -Xclang -verify %s -o %t.ll
// expected-no-diagnostics

#include "loops.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <complex>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

LOOP(minMaxClamp) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = std::min(A[I], B[I]) + std::max(A[I], 3) +
             std::clamp(B[I], -4, N) +
             std::min(std::max(A[I], B[I]), std::max(I, 7));
  return 0;
}

LOOP(minmaxAndSwap) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    auto [Low, High] = std::minmax(A[I], B[I]);
    int X = A[I], Y = 5;
    if (X > Y)
      std::swap(X, Y);
    Out[I] = High - Low + std::exchange(X, 0) * Y;
  }
  return 0;
}

LOOP(math) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    float X = A[I] / 4.0f;
    Out[I] = std::sqrt(X * X) * 4 + std::abs(B[I]) + std::floor(X) +
             std::fmax(X, 1.0f) + std::copysign(2.0, X) + std::isnan(X) +
             std::signbit(X) + std::round(X) + std::fma(X, 4.0f, 1.0f);
  }
  return 0;
}

LOOP(bits) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    unsigned X = A[I];
    Out[I] = std::popcount(X) + std::countl_zero(X) +
             (std::rotl(X, B[I]) >> 8) +
             std::bit_cast<int>(float(B[I])) / 4096 + std::gcd(A[I], B[I]) +
             std::midpoint(A[I], B[I]);
  }
  return 0;
}

template <class T, int Size> struct Vec {
  T Items[Size];
  T &operator[](int At) { return Items[At]; }
  Vec operator+(const Vec &Other) const {
    Vec Sum;
    for (int K = 0; K < Size; ++K)
      Sum[K] = Items[K] + Other.Items[K];
    return Sum;
  }
  Vec &operator*=(T By) {
    for (T &Item : Items)
      Item *= By;
    return *this;
  }
};

LOOP(operatorsWithLoops) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    Vec<float, 3> V{{float(A[I]), float(B[I]), 1}};
    V = V + V;
    if (A[I] > 0)
      V *= 3;
    Out[I] = V[0] + V[1] * V[2];
  }
  return 0;
}

struct Point {
  float X, Y, Z;
  friend Point operator-(Point L, Point R) {
    return {L.X - R.X, L.Y - R.Y, L.Z - R.Z};
  }
  float dot(const Point &R) const { return X * R.X + Y * R.Y + Z * R.Z; }
  auto operator<=>(const Point &) const = default;
};

LOOP(smallStructs) {
  Point Origin{1, 2, float(N)};
  OVER(16);
  for (int I = 0; I < N; ++I) {
    Point P{float(A[I]), float(B[I]), 0};
    Point Far = P < Origin ? P - Origin : P;
    Out[I] = Far.dot(std::max(P, Origin));
  }
  return 0;
}

static std::pair<int, float> split(int X) { return {X / 4, X % 4}; }
static std::tuple<char, long, double> three(int X) { return {1, X, X / 2.0}; }

LOOP(pairsAndTuples) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    auto [Whole, Rest] = split(A[I]);
    long Second;
    double Third;
    std::tie(std::ignore, Second, Third) = three(B[I]);
    Out[I] = Whole * Rest + Second + 2 * Third +
             (std::pair(A[I], I) < std::pair(B[I], 9));
  }
  return 0;
}

static std::optional<int> half(int X) {
  if (X & 1)
    return std::nullopt;
  return X / 2;
}

LOOP(optionals) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    std::optional<int> Half = half(A[I]);
    Out[I] = half(B[I]).value_or(77);
    if (Half)
      Out[I] += Half.value();
  }
  return 0;
}

LOOP(arrays) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    std::array<int, 5> Items{A[I], B[I], I};
    Items.at(N % 5) += 1;
    for (int &Item : Items)
      Item *= 2;
    Out[I] = std::accumulate(Items.begin(), Items.end(), 0);
  }
  return 0;
}

LOOP(algorithmsOnArrays) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    std::array<int, 6> Items, Doubled;
    Items.fill(B[I]);
    std::iota(Items.begin(), Items.begin() + 3, A[I]);
    std::reverse(Items.begin(), Items.end());
    std::transform(Items.begin(), Items.end(), Doubled.begin(),
                   [](int X) { return 2 * X; });
    Out[I] = Doubled[N % 6] + std::count_if(Items.begin(), Items.end(),
                                            [&](int X) { return X > I; });
  }
  return 0;
}

LOOP(complexNumbers) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    std::complex<float> Z(A[I], B[I]);
    std::complex<double> W(I, 1);
    Z = std::conj(Z) + Z * 2.0f;
    W -= std::complex<double>(Z);
    Out[I] = std::norm(Z) + W.imag();
  }
  return 0;
}

LOOP(containers) {
  std::vector<int> In(A, A + N);
  std::span<int> To(Out, N);
  OVER(16);
  for (size_t I = 0; I < In.size(); ++I) {
    assert(I < To.size());
    To[I] = In.at(I) + In[I] + To.subspan(I).front();
  }
  return 0;
}

LOOP(lambdas) {
  int Scale = N % 5;
  auto ByValue = [=](auto X) { return X * Scale; };
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Sum = 0;
    auto Add = [&](int X) { Sum += X + B[I]; };
    auto Counter = [Count = A[I]]() mutable { return ++Count; };
    Add(ByValue(A[I]));
    if (A[I] > 0)
      Add(Counter());
    int &Target = Out[I];
    Target = Sum + Counter();
  }
  return 0;
}

template <int Lanes, class Body> void forEach(int N, Body Run) {
  OVER(Lanes);
  for (int I = 0; I < N; ++I)
    Run(I);
}

LOOP(bodyAsLambda) {
  forEach<8>(N, [&](int I) {
    if (A[I] > 0)
      Out[I] = A[I] + B[I];
  });
  return 0;
}

class Filter {
public:
  Filter(const int *In, int Count) : In(In), Count(Count) {}
  void run(int *Out) const {
    OVER(16);
    for (int I = 0; I < size(); ++I)
      Out[I] = at(I - 1) + this->at(I + 1);
  }

private:
  int size() const { return Count; }
  int at(int I) const { return I >= 0 && I < Count ? In[I] : 0; }
  const int *In;
  int Count;
};

LOOP(memberFunctions) {
  Filter(A, N).run(Out);
  return 0;
}

struct StoreOnExit {
  int &Target;
  int Value;
  ~StoreOnExit() { Target = Value; }
};

LOOP(destructors) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    StoreOnExit Guard{Out[I], 0};
    for (int K = 0; K < N; ++K) {
      StoreOnExit Inner{Guard.Value, K};
      if (B[K] == A[I])
        break;
    }
    if (A[I] < 0)
      continue;
    Guard.Value += 1000;
  }
  return 0;
}

LOOP(structsInMemory) {
  struct Pair {
    short First, Second;
  };
  auto *Pairs = reinterpret_cast<Pair *>(Out);
  OVER(16);
  for (int I = 0; I < N; ++I) {
    Pair Old = Pairs[I];
    Pairs[I] = {short(A[I]), short(Old.First + B[I])};
  }
  return 0;
}
