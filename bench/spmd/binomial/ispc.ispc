static const uniform int Steps = 64;

static inline float putPrice(float Spot, float Strike, float Years, float Rate,
                             float Sigma) {
  float Move = Sigma * sqrt(Years / Steps);
  float Up = exp(Move), Growth = exp(Rate * Years / Steps);
  float Rise = (Growth - 1 / Up) / (Up - 1 / Up) / Growth;
  float Fall = 1 / Growth - Rise;

  float Payoff[2 * Steps + 1], Value[Steps + 1];
  for (uniform int J = 0; J <= 2 * Steps; ++J)
    Payoff[J] = Strike - Spot * exp((J - Steps) * Move);
  for (uniform int J = 0; J <= Steps; ++J)
    Value[J] = max(Payoff[2 * J], 0.0f);
  for (uniform int Back = 1; Back <= Steps; ++Back)
    for (uniform int J = 0; J <= Steps - Back; ++J)
      Value[J] =
          max(Fall * Value[J] + Rise * Value[J + 1], Payoff[2 * J + Back]);
  return Value[0];
}

export void binomial(const uniform float Spot[], const uniform float Strike[],
                     const uniform float Years[], const uniform float Rate[],
                     const uniform float Sigma[], uniform int Count,
                     uniform float Out[]) {
  foreach (I = 0 ... Count)
    Out[I] = putPrice(Spot[I], Strike[I], Years[I], Rate[I], Sigma[I]);
}
