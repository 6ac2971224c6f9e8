/// \file
/// Makes a model from a seed, reads a prompt, and generates some tokens. The
/// scores after each step are checked against scalar code.

#include "model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PromptLength = 11, NewTokens = 5 };

/// A float that differs in its last bit may round to another byte, so the two
/// programs drift apart by about one step of the quantisation.
static const float Tolerance = 0.03F;

static uint64_t Seed = 1;

/// From -1 to 1.
static float randomReal(void) {
  Seed = Seed * 6364136223846793005U + 1442695040888963407U;
  return (int32_t)(Seed >> 32) / 0x1p31F;
}

static void fillReals(float *Values, size_t Count, float Mean, float Spread) {
  for (size_t I = 0; I < Count; ++I)
    Values[I] = Mean + Spread * randomReal();
}

/// The scales keep a matrix's outputs about as large as its inputs.
#define FILL(Matrix, Inputs, Largest)                                          \
  for (size_t G = 0; G < sizeof(Matrix) / sizeof *(Matrix); ++G) {             \
    for (size_t I = 0; I < Panel; ++I)                                         \
      (Matrix)[G].Scale[I] =                                                   \
          (1.5F + randomReal() / 2) / (Largest) / sqrtf(Inputs);               \
    for (size_t I = 0; I < sizeof(Matrix)[G].Value; ++I)                       \
      ((int8_t *)(Matrix)[G].Value)[I] = floorf(127.9F * randomReal());        \
  }

static void makeModel(Model *M) {
  for (size_t Token = 0; Token < Vocabulary; ++Token)
    fillReals(M->Embedding[Token], Width, 0, 1);
  for (size_t T = 0; T < MostTokens; ++T)
    for (size_t I = 0; I < HeadSize; I += 2) {
      float Angle = T * powf(10000, -(float)I / HeadSize);
      M->Turn[T][I] = cosf(Angle);
      M->Turn[T][I + 1] = sinf(Angle);
    }
  for (Layer *L = M->Stack; L < M->Stack + Layers; ++L) {
    fillReals(L->AttentionGain, Width, 1, 0.1F);
    fillReals(L->ForwardGain, Width, 1, 0.1F);
    FILL(L->Attention, Width, 128)
    FILL(L->Mix, Width, 128)
    FILL(L->Up, Width, 8)
    FILL(L->Down, Hidden, 8)
  }
  fillReals(M->Gain, Width, 1, 0.1F);
  FILL(M->Output, Width, 128)
}

static int bestOf(const float *Scores) {
  int Best = 0;
  for (int I = 0; I < Vocabulary; ++I)
    Best = Scores[I] > Scores[Best] ? I : Best;
  return Best;
}

static int agree(const float *Got, const float *Want) {
  float Limit = Tolerance * Want[bestOf(Want)];
  int Agreeing = 0;
  for (size_t I = 0; I < Vocabulary; ++I)
    Agreeing += fabsf(Got[I] - Want[I]) <= Limit;
  return Agreeing == Vocabulary;
}

int main(void) {
  static Model Weights;
  static Cache PlainPast;
  makeModel(&Weights);
  Session *S = startSession(&Weights, 0);
  if (!S)
    return EXIT_FAILURE;

  int Tokens[PromptLength];
  for (size_t T = 0; T < PromptLength; ++T)
    Tokens[T] = (int)(37 * T % Vocabulary);
  size_t Count = PromptLength;
  int IsRight = 1;
  for (size_t Step = 0; IsRight && Step < NewTokens; ++Step) {
    float Scores[Vocabulary], Want[Vocabulary];
    feed(S, Tokens, Count, Scores);
    for (size_t T = 0; T < Count; ++T)
      feedPlainly(&Weights, &PlainPast, Tokens[T], Want);
    IsRight = agree(Scores, Want);
    Tokens[0] = bestOf(Scores);
    Count = 1;
    printf("%d ", Tokens[0]);
  }
  puts(IsRight ? "agree with scalar code" : "DIFFER from scalar code");
  endSession(S);
  return IsRight ? EXIT_SUCCESS : EXIT_FAILURE;
}
