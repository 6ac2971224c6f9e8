#pragma once

inline int escapeTime(float Re, float Im, int Limit) {
  float X = Re, Y = Im;
  int Steps = 0;
  for (; Steps < Limit && X * X + Y * Y <= 4; ++Steps) {
    float NextX = X * X - Y * Y + Re;
    Y = 2 * X * Y + Im;
    X = NextX;
  }
  return Steps;
}
