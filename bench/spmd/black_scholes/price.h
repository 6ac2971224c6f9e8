#pragma once

#include <cmath>

/// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
inline float normalBelow(float X) {
  float K = 1 / (1 + 0.2316419f * std::abs(X));
  float Series =
      K * (0.31938153f +
           K * (-0.356563782f +
                K * (1.781477937f + K * (-1.821255978f + K * 1.330274429f))));
  float Tail = 0.39894228f * std::exp(-0.5f * X * X) * Series;
  return X > 0 ? 1 - Tail : Tail;
}

inline float callPrice(float Spot, float Strike, float Years, float Rate,
                       float Sigma) {
  float Spread = Sigma * std::sqrt(Years);
  float D = (std::log(Spot / Strike) + Rate * Years) / Spread + 0.5f * Spread;
  return Spot * normalBelow(D) -
         Strike * std::exp(-Rate * Years) * normalBelow(D - Spread);
}
