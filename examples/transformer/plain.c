/// \file
/// The transformer in scalar C, to check the other against.

#include "model.h"

#include <math.h>

/// Rounds \p X to what its quantised form stands for.
static void quantise(float *X, size_t Count) {
  for (float *Own = X; Own < X + Count; Own += Group) {
    float Largest = 0;
    for (size_t I = 0; I < Group; ++I)
      Largest = fmaxf(Largest, fabsf(Own[I]));
    for (size_t I = 0; Largest > 0 && I < Group; ++I)
      Own[I] = rintf(Own[I] * (127 / Largest)) * (Largest / 127);
  }
}

static void normalise(const float *X, const float *Gain, float *Out) {
  float Squares = 0;
  for (size_t I = 0; I < Width; ++I)
    Squares += X[I] * X[I];
  for (size_t I = 0; I < Width; ++I)
    Out[I] = X[I] / sqrtf(Squares / Width + 1e-5F) * Gain[I];
}

/// Adds to \p Out the product with whichever matrix is not null.
static void multiply(const Weights8 *Eight, const Weights4 *Four,
                     size_t Outputs, size_t Inputs, float *X, float *Out) {
  quantise(X, Inputs);
  for (size_t Output = 0; Output < Outputs; ++Output)
    for (size_t I = 0; I < Inputs; ++I) {
      size_t At = (Output / Panel * Inputs + I) / Group;
      size_t C = Output % Panel, K = I % Group;
      int Weight =
          Eight ? Eight[At].Value[K / 4][C][K % 4]
                : (Four[At].Value[K % 16 / 4][C][K % 4] >> K / 16 * 4 & 15) - 8;
      float Scale = Eight ? Eight[At].Scale[C] : Four[At].Scale[C];
      Out[Output] += Weight * Scale * X[I];
    }
}

static void turn(const float *X, const float *Turn, float *Out) {
  for (size_t I = 0; I < Width; I += 2) {
    float Real = X[I], Imaginary = X[I + 1];
    float Cosine = Turn[I % HeadSize], Sine = Turn[I % HeadSize + 1];
    Out[I] = Real * Cosine - Imaginary * Sine;
    Out[I + 1] = Real * Sine + Imaginary * Cosine;
  }
}

static void attend(const float *Query, const Cache *Past, size_t Depth,
                   float *Out) {
  for (size_t At = 0; At < Width; At += HeadSize) {
    double Sum = 0, Mixed[HeadSize] = {0};
    for (size_t T = 0; T <= Past->Length; ++T) {
      double Score = 0;
      for (size_t I = At; I < At + HeadSize; ++I)
        Score += Query[I] * Past->Keys[Depth][T][I];
      double Weight = exp(Score / sqrt(HeadSize));
      Sum += Weight;
      for (size_t I = 0; I < HeadSize; ++I)
        Mixed[I] += Weight * Past->Values[Depth][T][At + I];
    }
    for (size_t I = 0; I < HeadSize; ++I)
      Out[At + I] = Mixed[I] / Sum;
  }
}

void feedPlainly(const Model *Weights, Cache *Past, int Token,
                 float Scores[Vocabulary]) {
  float State[Width], X[Width];
  for (size_t I = 0; I < Width; ++I)
    State[I] = Weights->Embedding[Token][I];
  for (size_t Depth = 0; Depth < Layers; ++Depth) {
    const Layer *L = &Weights->Stack[Depth];
    const float *Turn = Weights->Turn[Past->Length];
    float Three[3 * Width] = {0}, Two[2 * Hidden] = {0};
    normalise(State, L->AttentionGain, X);
    multiply(L->Attention, NULL, 3 * Width, Width, X, Three);
    turn(Three, Turn, Three);
    turn(Three + Width, Turn, Past->Keys[Depth][Past->Length]);
    for (size_t I = 0; I < Width; ++I)
      Past->Values[Depth][Past->Length][I] = Three[2 * Width + I];
    attend(Three, Past, Depth, X);
    multiply(L->Mix, NULL, Width, Width, X, State);

    normalise(State, L->ForwardGain, X);
    multiply(NULL, L->Up, 2 * Hidden, Width, X, Two);
    for (size_t I = 0; I < Hidden; ++I)
      Two[I] = Two[I] / (1 + expf(-Two[I])) * Two[Hidden + I];
    multiply(NULL, L->Down, Width, Hidden, Two, State);
  }
  normalise(State, Weights->Gain, X);
  for (size_t I = 0; I < Vocabulary; ++I)
    Scores[I] = 0;
  multiply(Weights->Output, NULL, Vocabulary, Width, X, Scores);
  ++Past->Length;
}
