/// \file
/// Dense and sparse linear algebra from Debian's libeigen3-dev.

#include "inputs.h"

#include <Eigen/LU>
#include <Eigen/Sparse>

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;

static const MatrixXd Dense =
    MatrixXd::NullaryExpr(Side, Side, [](long Row, long Column) {
      return Numbers[Row * Side + Column] % 1000 / 500.0 - 1;
    });

/// The Laplacian of a square grid.
static const Sparse Grid = [] {
  constexpr int Width = 32, Size = Width * Width;
  Sparse Laplacian(Size, Size);
  for (int I = 0; I < Size; ++I)
    for (int J : {I - Width, I - 1, I, I + 1, I + Width})
      if (J >= 0 && J < Size)
        Laplacian.insert(J, I) = I == J ? 4.5 : -1;
  Laplacian.makeCompressed();
  return Laplacian;
}();

template <typename Solver> static size_t solve() {
  return hash(VectorXd(Solver(Grid).solve(VectorXd::Ones(Grid.rows()))));
}

static size_t threshold() {
  MatrixXd Kept = (Dense.array() > 0.5).select(Dense.transpose(), 0);
  long Row, Column;
  Kept.maxCoeff(&Row, &Column);
  return hash(Kept) + Row * Side + Column;
}

WORKLOADS = {
    {"matrix product", [] { return hash(MatrixXd(Dense * Dense)); }},
    {"LU, full pivoting", [] { return hash(Dense.fullPivLu().matrixLU()); }},
    {"select and maximum", threshold},
    {"sparse product", [] { return hash(Sparse(Grid * Grid).coeffs()); }},
    {"sparse Cholesky", solve<Eigen::SimplicialLDLT<Sparse>>},
    {"conjugate gradients", solve<Eigen::ConjugateGradient<Sparse>>},
    {}};
