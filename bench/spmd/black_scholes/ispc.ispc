static inline float normalBelow(float X) {
  float K = 1 / (1 + 0.2316419f * abs(X));
  float Series =
      K * (0.31938153f +
           K * (-0.356563782f +
                K * (1.781477937f + K * (-1.821255978f + K * 1.330274429f))));
  float Tail = 0.39894228f * exp(-0.5f * X * X) * Series;
  return X > 0 ? 1 - Tail : Tail;
}

static inline float callPrice(float Spot, float Strike, float Years, float Rate,
                              float Sigma) {
  float Spread = Sigma * sqrt(Years);
  float D = (log(Spot / Strike) + Rate * Years) / Spread + 0.5f * Spread;
  return Spot * normalBelow(D) -
         Strike * exp(-Rate * Years) * normalBelow(D - Spread);
}

export void black_scholes(const uniform float Spot[],
                          const uniform float Strike[],
                          const uniform float Years[],
                          const uniform float Rate[],
                          const uniform float Sigma[], uniform int Count,
                          uniform float Out[]) {
  foreach (I = 0 ... Count)
    Out[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Sigma[I]);
}
