/// \file
/// Runs the layers on threads. Decoding is a prefill of one token.

#include "kernels.h"

#include <ripple/thread.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define FOR_EACH_CPU                                                           \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__aarch64__)
#define FOR_EACH_CPU                                                           \
  __attribute__((target_clones("dotprod+i8mm", "dotprod", "default")))
#else
#define FOR_EACH_CPU
#endif

/// So many tokens share each load of weights.
enum { TileRows = 4 };

struct Session {
  const Model *Weights;
  ripple_thd_runtime_t *Runtime;
  Cache Past;
  /// The new tokens: their number, their state, and room to work on it.
  size_t Count;
  float State[MostTokens][Width];
  float Wide[MostTokens][2 * Hidden];
  Bytes Inputs[MostTokens * Hidden / Group];
  float *Scores;
};

/// A matrix in either format.
typedef struct {
  const Weights8 *Eight;
  const Weights4 *Four;
  size_t Outputs, Inputs;
} Matrix;

static void multiplyTile(size_t Rows, Matrix M, size_t Column, const Bytes *X,
                         float *Out, size_t Stride) {
  size_t Groups = M.Inputs / Group, First = Column / Panel * Groups;
  if (M.Eight)
    multiply8(Rows, M.Eight + First, X, Groups, Out + Column, Stride);
  else
    multiply4(Rows, M.Four + First, X, Groups, Out + Column, Stride);
}

/// Adds the products for \p Count tokens to \p Out. Each thread takes some
/// panels, after all have finished the inputs.
static void multiply(ripple_thd_block_t Threads, Matrix M, const Bytes *X,
                     size_t Count, float *Out, size_t Stride) {
  size_t Groups = M.Inputs / Group;
  ripple_thd_barrier(Threads, 1);
  ripple_thd_parallel(Threads, 0, RIPPLE_THD_PAR_DFT, 0);
  for (size_t Column = 0; Column < M.Outputs; Column += Panel) {
    size_t T = 0;
    for (; T + TileRows <= Count; T += TileRows)
      multiplyTile(TileRows, M, Column, X + T * Groups, Out + T * Stride,
                   Stride);
    for (; T < Count; ++T)
      multiplyTile(1, M, Column, X + T * Groups, Out + T * Stride, Stride);
  }
  ripple_thd_barrier(Threads, 1);
}

/// Normalises the state into Inputs, and clears Wide for the products.
static void prepare(ripple_thd_block_t Threads, Session *S, const float *Gain) {
  ripple_thd_parallel(Threads, 0, RIPPLE_THD_PAR_DFT, 0);
  for (size_t T = 0; T < S->Count; ++T) {
    normalise(S->State[T], Gain, &S->Inputs[T * Width / Group]);
    memset(S->Wide[T], 0, sizeof S->Wide[T]);
  }
}

static void runAttention(ripple_thd_block_t Threads, Session *S, size_t Depth) {
  const Layer *L = &S->Weights->Stack[Depth];
  float (*Keys)[Width] = S->Past.Keys[Depth];
  float (*Values)[Width] = S->Past.Values[Depth];
  size_t Start = S->Past.Length;
  prepare(Threads, S, L->AttentionGain);
  multiply(Threads, (Matrix){L->Attention, NULL, 3 * Width, Width}, S->Inputs,
           S->Count, *S->Wide, 2 * Hidden);
  ripple_thd_parallel(Threads, 0, RIPPLE_THD_PAR_DFT, 0);
  for (size_t T = 0; T < S->Count; ++T) {
    float *Own = S->Wide[T];
    turn(Own, S->Weights->Turn[Start + T], Own);
    turn(Own + Width, S->Weights->Turn[Start + T], Keys[Start + T]);
    memcpy(Values[Start + T], Own + 2 * Width, sizeof *Values);
  }
  ripple_thd_barrier(Threads, 1);
  ripple_thd_parallel(Threads, 1, RIPPLE_THD_PAR_DFT, 0);
  for (size_t I = 0; I < S->Count * Heads; ++I) {
    size_t T = I / Heads, At = I % Heads * HeadSize;
    attend(S->Wide[T] + At, *Keys + At, *Values + At, Start + T + 1,
           &S->Inputs[I * HeadSize / Group]);
  }
  multiply(Threads, (Matrix){L->Mix, NULL, Width, Width}, S->Inputs, S->Count,
           *S->State, Width);
}

static void runFeedForward(ripple_thd_block_t Threads, Session *S,
                           const Layer *L) {
  prepare(Threads, S, L->ForwardGain);
  multiply(Threads, (Matrix){NULL, L->Up, 2 * Hidden, Width}, S->Inputs,
           S->Count, *S->Wide, 2 * Hidden);
  ripple_thd_parallel(Threads, 0, RIPPLE_THD_PAR_DFT, 0);
  for (size_t T = 0; T < S->Count; ++T)
    gate(S->Wide[T], &S->Inputs[T * Hidden / Group]);
  multiply(Threads, (Matrix){NULL, L->Down, Width, Hidden}, S->Inputs, S->Count,
           *S->State, Width);
}

/// Every thread runs this.
FOR_EACH_CPU static void *run(void *Argument) {
  Session *S = Argument;
  ripple_thd_block_t Threads =
      ripple_thd_set_block_shape(S->Runtime, 0, 1, RIPPLE_THD_DYNAMIC);
  for (size_t Depth = 0; Depth < Layers; ++Depth) {
    runAttention(Threads, S, Depth);
    runFeedForward(Threads, S, &S->Weights->Stack[Depth]);
  }
  if (ripple_thd_is_main(Threads, 1))
    normalise(S->State[S->Count - 1], S->Weights->Gain, S->Inputs);
  multiply(Threads, (Matrix){S->Weights->Output, NULL, Vocabulary, Width},
           S->Inputs, 1, S->Scores, Vocabulary);
  return NULL;
}

void feed(Session *S, const int *Tokens, size_t Count,
          float Scores[Vocabulary]) {
  for (size_t T = 0; T < Count; ++T)
    memcpy(S->State[T], S->Weights->Embedding[Tokens[T]], sizeof *S->State);
  S->Count = Count;
  S->Scores = memset(Scores, 0, Vocabulary * sizeof *Scores);
  ripple_thd_call(S->Runtime, run, S);
  S->Past.Length += Count;
}

Session *startSession(const Model *Weights, size_t Threads) {
  Session *S = calloc(1, sizeof *S);
  if (S) {
    S->Weights = Weights;
    S->Runtime = ripple_thd_start(Threads);
  }
  return S;
}

void endSession(Session *S) {
  ripple_thd_stop(S->Runtime);
  free(S);
}
