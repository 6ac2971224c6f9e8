#pragma once

#include <algorithm>
#include <cmath>

inline float putPrice(float Spot, float Strike, float Years, float Rate,
                      float Sigma) {
  constexpr int Steps = 64;
  float Move = Sigma * std::sqrt(Years / Steps);
  float Up = std::exp(Move), Growth = std::exp(Rate * Years / Steps);
  float Rise = (Growth - 1 / Up) / (Up - 1 / Up) / Growth;
  float Fall = 1 / Growth - Rise;

  float Payoff[2 * Steps + 1], Value[Steps + 1];
  for (int J = 0; J <= 2 * Steps; ++J)
    Payoff[J] = Strike - Spot * std::exp((J - Steps) * Move);
  for (int J = 0; J <= Steps; ++J)
    Value[J] = std::max(Payoff[2 * J], 0.0f);
  for (int Back = 1; Back <= Steps; ++Back)
    for (int J = 0; J <= Steps - Back; ++J)
      Value[J] =
          std::max(Fall * Value[J] + Rise * Value[J + 1], Payoff[2 * J + Back]);
  return Value[0];
}
