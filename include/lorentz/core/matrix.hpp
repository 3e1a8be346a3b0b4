#pragma once

#include "lorentz/core/math.hpp"

namespace lorentz {

/// A small dense matrix, by rows.
template <int Rows, int Columns>
struct Matrix {
  float values[Rows][Columns];

  LORENTZ_INLINE float& operator()(int i, int j) { return values[i][j]; }
  LORENTZ_INLINE float operator()(int i, int j) const { return values[i][j]; }
};

/// A small symmetric matrix, stored as its lower triangle by rows.
template <int N>
struct Symmetric {
  static constexpr int size = N * (N + 1) / 2;
  float values[size];

  LORENTZ_INLINE float& operator()(int i, int j) { return values[index(i, j)]; }
  LORENTZ_INLINE float operator()(int i, int j) const { return values[index(i, j)]; }

  LORENTZ_INLINE friend Symmetric operator+(Symmetric a, const Symmetric& b) {
    LORENTZ_UNROLL
    for (int i = 0; i < size; ++i) a.values[i] += b.values[i];
    return a;
  }

 private:
  LORENTZ_INLINE static constexpr int index(int i, int j) { return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i; }
};

/// The product J C.
template <int Rows, int N>
LORENTZ_INLINE Matrix<Rows, N> operator*(const Matrix<Rows, N>& j, const Symmetric<N>& c) {
  Matrix<Rows, N> product;
  LORENTZ_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LORENTZ_UNROLL
    for (int column = 0; column < N; ++column) {
      float sum = j(row, 0) * c(0, column);
      LORENTZ_UNROLL
      for (int k = 1; k < N; ++k) sum += j(row, k) * c(k, column);
      product(row, column) = sum;
    }
  }
  return product;
}

/// The product A Bᵀ, where it is known to be symmetric.
template <int Rows, int N>
LORENTZ_INLINE Symmetric<Rows> symmetric_product(const Matrix<Rows, N>& a, const Matrix<Rows, N>& b) {
  Symmetric<Rows> product;
  LORENTZ_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LORENTZ_UNROLL
    for (int column = 0; column < Rows; ++column) {
      if (column > row) continue;
      float sum = a(row, 0) * b(column, 0);
      LORENTZ_UNROLL
      for (int k = 1; k < N; ++k) sum += a(row, k) * b(column, k);
      product(row, column) = sum;
    }
  }
  return product;
}

/// J C Jᵀ.
template <int Rows, int N>
LORENTZ_INLINE Symmetric<Rows> transform(const Matrix<Rows, N>& j, const Symmetric<N>& c) {
  return symmetric_product(j * c, j);
}

/// The Cholesky factor L of a symmetric matrix C = L Lᵀ.
template <int N>
class Cholesky {
 public:
  LORENTZ_INLINE explicit Cholesky(const Symmetric<N>& c) : factor_(c) {
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) {
      LORENTZ_UNROLL
      for (int j = 0; j < N; ++j) {
        if (j > i) continue;
        float sum = factor_(i, j);
        LORENTZ_UNROLL
        for (int k = 0; k < N; ++k) {
          if (k < j) sum -= factor_(i, k) * factor_(j, k);
        }
        if (i == j) positive_ = positive_ && sum > 0 && is_finite(sum);
        factor_(i, j) = i == j ? 1 / std::sqrt(sum) : sum * factor_(j, j);
      }
    }
  }

  /// Whether C is finite and positive definite. If not, the factor is meaningless.
  [[nodiscard]] LORENTZ_INLINE bool positive() const { return positive_; }

  /// A C⁻¹.
  template <int Rows, class Operand>
  [[nodiscard]] LORENTZ_INLINE Matrix<Rows, N> divide(const Operand& a) const {
    Matrix<Rows, N> result;
    LORENTZ_UNROLL
    for (int row = 0; row < Rows; ++row) {
      LORENTZ_UNROLL
      for (int i = 0; i < N; ++i) result(row, i) = substitute(a(row, i), result.values[row], i, 0, i);
      LORENTZ_UNROLL
      for (int i = N - 1; i >= 0; --i) result(row, i) = substitute(result(row, i), result.values[row], i, i + 1, N);
    }
    return result;
  }

 private:
  /// Solves row i of L or of its transpose, given the unknowns from `begin` to `end`.
  [[nodiscard]] LORENTZ_INLINE float substitute(float sum, const float* known, int i, int begin, int end) const {
    LORENTZ_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k >= begin && k < end) sum -= factor_(i, k) * known[k];
    }
    return sum * factor_(i, i);
  }

  Symmetric<N> factor_;  // with the diagonal inverted
  bool positive_ = true;
};

}  // namespace lorentz
