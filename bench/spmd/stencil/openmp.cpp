extern "C" void stencil(const float *Now, const float *Before,
                        const float *Speed, const float *Weight, int Nx, int Ny,
                        int Nz, float *__restrict Next) {
  constexpr int Radius = 3;
  for (int Z = Radius; Z < Nz - Radius; ++Z)
    for (int Y = Radius; Y < Ny - Radius; ++Y) {
#pragma omp simd
      for (int X = Radius; X < Nx - Radius; ++X) {
        int At = (Z * Ny + Y) * Nx + X;
        float Sum = Weight[0] * Now[At];
        for (int R = 1; R <= Radius; ++R)
          Sum += Weight[R] * (Now[At - R] + Now[At + R] + Now[At - R * Nx] +
                              Now[At + R * Nx] + Now[At - R * Nx * Ny] +
                              Now[At + R * Nx * Ny]);
        Next[At] = 2 * Now[At] - Before[At] + Speed[At] * Sum;
      }
    }
}
