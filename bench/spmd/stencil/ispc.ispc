export void stencil(const uniform float Now[], const uniform float Before[],
                    const uniform float Speed[], const uniform float Weight[],
                    uniform int Nx, uniform int Ny, uniform int Nz,
                    uniform float Next[]) {
  const uniform int Radius = 3;
  for (uniform int Z = Radius; Z < Nz - Radius; ++Z)
    for (uniform int Y = Radius; Y < Ny - Radius; ++Y) {
      foreach (X = Radius ... Nx - Radius) {
        int At = (Z * Ny + Y) * Nx + X;
        float Sum = Weight[0] * Now[At];
#pragma unroll
        for (uniform int R = 1; R <= Radius; ++R)
          Sum += Weight[R] * (Now[At - R] + Now[At + R] + Now[At - R * Nx] +
                              Now[At + R * Nx] + Now[At - R * Nx * Ny] +
                              Now[At + R * Nx * Ny]);
        Next[At] = 2 * Now[At] - Before[At] + Speed[At] * Sum;
      }
    }
}
