/// \file
/// A small transformer with quantised weights. docs/quantised.md explains it.

#ifndef LANEWISE_EXAMPLES_TRANSFORMER_MODEL_H
#define LANEWISE_EXAMPLES_TRANSFORMER_MODEL_H

#include <stddef.h>
#include <stdint.h>

enum {
  Width = 256,
  HeadSize = 64,
  Heads = Width / HeadSize,
  Hidden = 768,
  Layers = 2,
  Vocabulary = 512,
  MostTokens = 64,
  /// So many values along a sum share a scale.
  Group = 32,
  /// So many outputs have their weights packed together.
  Panel = 8,
};

/// One group of a token's activations.
typedef struct {
  float Scale;
  int8_t Value[Group / 4][4];
} Bytes;

/// One group of a panel. Weight k of output c is `Value[k / 4][c][k % 4]`.
typedef struct {
  _Float16 Scale[Panel];
  int8_t Value[Group / 4][Panel][4];
} Weights8;

/// Likewise with 4 bits each. A byte's low half is weight k, and its high half
/// is weight k + 16. Both are 8 too large.
typedef struct {
  _Float16 Scale[Panel];
  uint8_t Value[Group / 8][Panel][4];
} Weights4;

/// A matrix is its panels in turn, each with all its groups.
#define MATRIX(Name, Outputs, Inputs) Name[(Outputs) / Panel * (Inputs) / Group]

typedef struct {
  float AttentionGain[Width], ForwardGain[Width];
  /// The queries, keys and values, one after another.
  Weights8 MATRIX(Attention, 3 * Width, Width);
  Weights8 MATRIX(Mix, Width, Width);
  /// The gates, and then what they let through.
  Weights4 MATRIX(Up, 2 * Hidden, Width);
  Weights4 MATRIX(Down, Width, Hidden);
} Layer;

typedef struct {
  float Embedding[Vocabulary][Width];
  /// The cosine and sine by which each pair of a head turns at each position.
  float Turn[MostTokens][HeadSize];
  Layer Stack[Layers];
  float Gain[Width];
  Weights8 MATRIX(Output, Vocabulary, Width);
} Model;

/// What is kept of the tokens so far.
typedef struct {
  size_t Length;
  float Keys[Layers][MostTokens][Width], Values[Layers][MostTokens][Width];
} Cache;

typedef struct Session Session;

/// Null if there is no memory. With 0 \p Threads it has one for each CPU.
Session *startSession(const Model *Weights, size_t Threads);
void endSession(Session *S);

/// Appends some tokens, and gives the scores for the one to follow them.
/// Requires: there is at least one, and at most MostTokens in all.
void feed(Session *S, const int *Tokens, size_t Count,
          float Scores[Vocabulary]);

/// The same for one token, in scalar code.
void feedPlainly(const Model *Weights, Cache *Past, int Token,
                 float Scores[Vocabulary]);

#endif
