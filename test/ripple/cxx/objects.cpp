// Objects that own memory, are shared or throw behave as in a sequential loop.
// RUN: %run-everywhere --like-sequential %s --targets=avx2 --levels=2 -std=c++17
// RUN: %run-everywhere --like-sequential %s --targets=neon --levels=0 -std=c++17

#include "loops.h"
#include <algorithm>
#include <complex>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

static std::vector<int> Global;

LOOP(pushBack) {
  std::vector<int> Local;
  Global.clear();
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (A[I] > 0)
      Local.push_back(A[I]);
    else
      Global.emplace_back(B[I] + 1);
  std::copy(Global.begin(), Global.end(),
            std::copy(Local.begin(), Local.end(), Out));
  return Local.size();
}

LOOP(counterByReference) {
  std::vector<int> Positions;
  int I;
  OVER(16);
  for (I = 0; I < N; ++I)
    if (A[I] > 0)
      Positions.push_back(I);
  ripple_parallel_peel(BS, 0);
  for (int J = 0; J < N; ++J)
    if (A[J] < 0)
      Positions.push_back(J);
  std::copy(Positions.begin(), Positions.end(), Out);
  return I;
}

LOOP(vectorInBody) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    std::vector<int> Sized(4, 1), Grown;
    Sized[A[I] & 3] = B[I];
    for (int K = 0; K < A[I]; ++K)
      Grown.push_back(K * 7 % 5);
    std::sort(Grown.begin(), Grown.end());
    Out[I] = Sized[0] + (Grown.empty() ? 0 : Grown[Grown.size() / 2]);
  }
  return 0;
}

LOOP(stringInBody) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    std::string Text = "1";
    if (B[I] > 0)
      Text += "2";
    Text += std::to_string(std::abs(A[I]));
    Out[I] = std::stoi(Text) + std::string(A[I] + 20, 'x').size();
  }
  return 0;
}

LOOP(newAndDelete) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int *Raw = new int[3]();
    auto Owned = std::make_unique<int>(5);
    Raw[1] = A[I];
    *Owned += B[I];
    Out[I] = Raw[1] + Raw[2] + *Owned;
    delete[] Raw;
  }
  return 0;
}

LOOP(sharedMap) {
  std::map<int, int> Counts;
  auto Count = [&](int Key) { return ++Counts[Key]; };
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = Count(A[I]);
  return Counts.size();
}

struct Shape {
  virtual int area(int Scale) const = 0;
};
struct Square : Shape {
  int area(int Scale) const override { return Scale * Scale; }
};
struct Line : Shape {
  int Length = 3;
  int area(int Scale) const override { return Length * Scale; }
};

LOOP(virtualCalls) {
  Square First;
  Line Second;
  const Shape *Shapes[] = {&First, &Second};
  std::function<int(int)> Erased = [&](int X) { return X + N; };
  OVER(16);
  for (int I = 0; I < N; ++I) {
    Line Own;
    Own.Length = A[I];
    const Shape &Base = Own;
    Out[I] = Shapes[A[I] & 1]->area(B[I]) + Erased(A[I]) + Base.area(2);
  }
  return 0;
}

LOOP(functionInBody) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Sum = 1;
    std::function<void(int)> Add = [&Sum](int X) { Sum += X; };
    Add(A[I]);
    Add(2);
    Out[I] = Sum;
  }
  return 0;
}

LOOP(complexProducts) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    std::complex<float> Z(A[I], B[I]);
    Z = Z * Z / std::complex<float>(0, 2);
    Out[I] = 2 * (Z.real() + Z.imag());
  }
  return 0;
}

LOOP(staticInBody) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    static const std::vector<int> Squares{0, 1, 4, 9};
    Out[I] = Squares[A[I] & 3];
  }
  return 0;
}

LOOP(algorithmsInLane) {
  std::vector<int> Sorted(B, B + N);
  std::sort(Sorted.begin(), Sorted.end());
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Items[5] = {A[I], B[I], I, 0, 7};
    std::sort(Items, Items + 5);
    Out[I] =
        Items[2] + std::min({A[I], B[I], I}) + *std::max_element(A, A + I + 1) +
        (std::lower_bound(Sorted.begin(), Sorted.end(), A[I]) - Sorted.begin());
  }
  return 0;
}

static int Alive;
struct Tracked {
  explicit Tracked(int) { ++Alive; }
  ~Tracked() { --Alive; }
};

LOOP(constructorsAndDestructorsPair) {
  Alive = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Tracked Object(A[I]);
    Out[I] = 1;
  }
  return Alive;
}

LOOP(throwsOutsideBlockCode) {
  try {
    Tracked Object(0);
    if (N == 3)
      throw 1;
    OVER(16);
    for (int I = 0; I < N; ++I)
      Out[I] = A[I];
    if (N == 17)
      throw 2;
  } catch (int Code) {
    return Code * 100 + Alive;
  }
  return 0;
}

LOOP(firstLaneThrows) {
  int Stage = 1;
  try {
    Tracked Object(0);
    Stage = 2;
    OVER(16);
    for (int I = 0; I < N; ++I)
      if (A[I] > 18)
        throw std::runtime_error(std::to_string(I));
    Stage = 3;
  } catch (const std::exception &Error) {
    return atoi(Error.what()) * 100 + Stage * 10 + Alive;
  }
  return Stage;
}

__attribute__((weak)) int mayThrow(int X, int Index) {
  if (X > 18)
    throw Index;
  return X;
}

LOOP(calleeThrows) {
  std::vector<int> Table(39);
  int Sum = 0;
  try {
    OVER(16);
    for (int I = 0; I < N; ++I)
      Sum += mayThrow(A[I], I);
  } catch (int Index) {
    return 1000 + Index;
  }
  try {
    OVER(16);
    for (int I = 0; I < N; ++I)
      Sum += Table.at(B[I] + 20);
  } catch (const std::out_of_range &) {
    return 2000;
  }
  return ripple_reduceadd(1, Sum);
}

static int orZero(int X) {
  try {
    return mayThrow(X, 0);
  } catch (int) {
    return 0;
  }
}

LOOP(calleeCatches) {
  OVER(16);
  for (int I = 0; I < N; ++I)
    Out[I] = orZero(A[I]);
  return 0;
}

static int Blocks;
struct Owner {
  Owner() : Item(new int(++Blocks)) {}
  ~Owner() {
    delete Item;
    --Blocks;
  }
  int *Item;
};

LOOP(breakDestroysEveryLane) {
  int I;
  Blocks = 0;
  OVER(8);
  for (I = 0; I < N; ++I) {
    Owner Object;
    if (A[I] > 15)
      break;
    Out[I] = 1;
  }
  return I * 100 + Blocks;
}

LOOP(returnDestroysEveryLane) {
  auto Find = [&] {
    std::vector<int> Shared(3, 5);
    OVER(8);
    for (int I = 0; I < N; ++I) {
      Owner First;
      if (B[I] > 10)
        continue;
      std::vector<int> Second(2, A[I]);
      if (A[I] > 15)
        return Second[1] + Shared[2] + I;
    }
    return -1;
  };
  Blocks = 0;
  int Found = Find();
  return Found * 100 + Blocks;
}

LOOP(throwDestroysEveryLane) {
  Blocks = 0;
  try {
    OVER(8);
    for (int I = 0; I < N; ++I) {
      Owner Object;
      mayThrow(A[I], I);
    }
  } catch (int Index) {
    return Index * 100 + Blocks;
  }
  return Blocks;
}
