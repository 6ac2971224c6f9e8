static inline int escapeTime(float Re, float Im, uniform int Limit) {
  float X = Re, Y = Im;
  int Steps = 0;
  for (; Steps < Limit; ++Steps) {
    if (X * X + Y * Y > 4)
      break;
    // Nothing reads these in a lane that has left.
    unmasked {
      float NextX = X * X - Y * Y + Re;
      Y = 2 * X * Y + Im;
      X = NextX;
    }
  }
  return Steps;
}

export void mandelbrot(uniform float Left, uniform float Top,
                       uniform float StepX, uniform float StepY,
                       uniform int Width, uniform int Height, uniform int Limit,
                       uniform int Out[]) {
  for (uniform int Row = 0; Row < Height; ++Row) {
    foreach (I = 0 ... Width)
      Out[Row * Width + I] =
          escapeTime(Left + I * StepX, Top + Row * StepY, Limit);
  }
}
