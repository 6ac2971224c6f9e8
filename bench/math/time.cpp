/// \file
/// Times each math function over an array in the L1 cache, as Ripple, glibc's
/// libmvec, ISPC and the scalar C library compute it, and finds the largest
/// error of each. A line has a function, its maker, the nanoseconds for an
/// element, and that error. The argument is a pattern for the functions' names.

#include "functions.h"
#include "timing.h"

#include <cmath>
#include <dlfcn.h>
#include <random>
#include <regex>
#include <ripple.h>

#ifdef __AVX512F__
constexpr int RegisterBytes = 64;
constexpr char VectorABI[] = "_ZGVeN";
#else
constexpr int RegisterBytes = 32;
constexpr char VectorABI[] = "_ZGVdN";
#endif

constexpr int Count = 1024;
static std::regex Chosen;

template <class T> using Kernel = void(const T *, const T *, T *, int);

template <class T> static T *find(const std::string &Name) {
  static void *Library = dlopen("libmvec.so.1", RTLD_NOW | RTLD_GLOBAL);
  if (void *Symbol = Library ? dlsym(RTLD_DEFAULT, Name.c_str()) : nullptr)
    return reinterpret_cast<T *>(Symbol);
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(1);
}

template <class T, auto Fn>
static void inRipple(const T *X, const T *Y, T *Out, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 4 * ripple_native_lanes(T));
  ripple_parallel(Block, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = Fn(X[I], Y[I]);
}

template <class T> static auto inLibmvec(const std::string &Name, int Arity) {
  typedef T Register __attribute__((vector_size(RegisterBytes)));
  constexpr int Lanes = RegisterBytes / sizeof(T);
  auto *Fn = find<Register(Register, Register)>(
      VectorABI + std::to_string(Lanes) + std::string(Arity, 'v') + "_" + Name);
  return [Fn](const T *X, const T *Y, T *Out, int N) {
    for (int I = 0; I < N; I += Lanes)
      *reinterpret_cast<Register *>(Out + I) =
          Fn(*reinterpret_cast<const Register *>(X + I),
             *reinterpret_cast<const Register *>(Y + I));
  };
}

template <class T, auto Fn>
static void measure(const std::string &Name, int Arity, double Low,
                    double High) {
  alignas(64) static T X[Count], Y[Count], Out[Count];
  std::mt19937 Random;
  for (int I = 0; I < Count; ++I) {
    X[I] = std::uniform_real_distribution<T>(Low, High)(Random);
    Y[I] = std::uniform_real_distribution<T>(-4, 4)(Random);
  }
  bool IsFloat = sizeof(T) == sizeof(float);
  std::string InC = IsFloat ? Name + "f" : Name;
  if (!std::regex_match(InC, Chosen))
    return;

  std::vector<std::pair<const char *, double>> Errors;
  std::vector<std::function<void()>> Runs;
  auto Enter = [&](const char *Maker, auto Run) {
    std::fill_n(Out, Count, std::numeric_limits<T>::max());
    Run(X, Y, Out, Count);
    double Worst = 0;
    for (int I = 0; I < Count; ++I) {
      long double Want = Fn(static_cast<long double>(X[I]), Y[I]);
      long double Unit =
          std::ldexp(std::numeric_limits<T>::epsilon(), std::ilogb(Want));
      if (double Error = std::abs(Out[I] - Want) / Unit; !(Error <= Worst))
        Worst = std::isnan(Error) ? INFINITY : Error;
    }
    Errors.emplace_back(Maker, Worst);
    Runs.emplace_back([=] { Run(X, Y, Out, Count); });
  };
  Enter("Ripple", inRipple<T, Fn>);
  Enter("libmvec", inLibmvec<T>(InC, Arity));
  for (const char *Width : {"1", "2", "4"})
    Enter("ISPC",
          find<Kernel<T>>(Name + (IsFloat ? "_float_" : "_double_") + Width));
  Enter("scalar", [](const T *X, const T *Y, T *Out, int N) {
    for (int I = 0; I < N; ++I)
      Out[I] = Fn(X[I], Y[I]);
  });
  std::vector<double> Seconds = race(Runs);
  for (size_t I = 0; I < Runs.size(); ++I)
    std::printf("%s %s %g %g\n", InC.c_str(), Errors[I].first,
                1e9 * Seconds[I] / Count, Errors[I].second);
}

template <class T> static void measureAll() {
#define UNARY(Name, Low, High)                                                 \
  measure<T, [](auto X, auto) { return std::Name(X); }>(#Name, 1, Low, High);
#define BINARY(Name, Low, High)                                                \
  measure<T, [](auto X, auto Y) { return std::Name(X, Y); }>(#Name, 2, Low,    \
                                                             High);
  EACH_UNARY(UNARY)
  EACH_BINARY(BINARY)
}

int main(int, char **Arguments) {
  Chosen = Arguments[1];
  measureAll<float>();
  measureAll<double>();
}
