#pragma once

#include "lorentz/core/math.hpp"

namespace lorentz {

/// A small dense matrix, by rows.
template <int Rows, int Columns, class T = float>
struct Matrix {
  T values[Rows][Columns];

  LORENTZ_INLINE T& operator()(int i, int j) { return values[i][j]; }
  LORENTZ_INLINE T operator()(int i, int j) const { return values[i][j]; }
};

/// A small symmetric matrix, stored as its lower triangle by rows.
template <int N, class T = float>
struct Symmetric {
  static constexpr int size = N * (N + 1) / 2;
  T values[size];

  LORENTZ_INLINE T& operator()(int i, int j) { return values[index(i, j)]; }
  LORENTZ_INLINE T operator()(int i, int j) const { return values[index(i, j)]; }

  LORENTZ_INLINE friend Symmetric operator+(Symmetric a, const Symmetric& b) {
    LORENTZ_UNROLL
    for (int i = 0; i < size; ++i) a.values[i] += b.values[i];
    return a;
  }

 private:
  LORENTZ_INLINE static constexpr int index(int i, int j) { return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i; }
};

/// The product J C.
template <int Rows, int N, class T>
LORENTZ_INLINE Matrix<Rows, N, T> operator*(const Matrix<Rows, N, T>& j, const Symmetric<N, T>& c) {
  Matrix<Rows, N, T> product;
  LORENTZ_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LORENTZ_UNROLL
    for (int column = 0; column < N; ++column) {
      T sum = j(row, 0) * c(0, column);
      LORENTZ_UNROLL
      for (int k = 1; k < N; ++k) sum += j(row, k) * c(k, column);
      product(row, column) = sum;
    }
  }
  return product;
}

/// The product A Bᵀ, where it is known to be symmetric.
template <int Rows, int N, class T>
LORENTZ_INLINE Symmetric<Rows, T> symmetric_product(const Matrix<Rows, N, T>& a, const Matrix<Rows, N, T>& b) {
  Symmetric<Rows, T> product;
  LORENTZ_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LORENTZ_UNROLL
    for (int column = 0; column < Rows; ++column) {
      if (column > row) continue;
      T sum = a(row, 0) * b(column, 0);
      LORENTZ_UNROLL
      for (int k = 1; k < N; ++k) sum += a(row, k) * b(column, k);
      product(row, column) = sum;
    }
  }
  return product;
}

/// J C Jᵀ.
template <int Rows, int N, class T>
LORENTZ_INLINE Symmetric<Rows, T> transform(const Matrix<Rows, N, T>& j, const Symmetric<N, T>& c) {
  return symmetric_product(j * c, j);
}

/// The Cholesky factor L of a symmetric matrix C = L Lᵀ.
template <int N, class T = float>
class Cholesky {
 public:
  LORENTZ_INLINE explicit Cholesky(const Symmetric<N, T>& c) : factor_(c) {
    using std::sqrt;
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) {
      LORENTZ_UNROLL
      for (int j = 0; j < N; ++j) {
        if (j > i) continue;
        T sum = factor_(i, j);
        LORENTZ_UNROLL
        for (int k = 0; k < N; ++k) {
          if (k < j) sum -= factor_(i, k) * factor_(j, k);
        }
        if (i == j) positive_ = positive_ && sum > 0 && sum < 3e38F;
        factor_(i, j) = i == j ? 1 / sqrt(sum) : sum * factor_(j, j);
      }
    }
  }

  /// Whether C is finite and positive definite. If not, the factor is meaningless.
  [[nodiscard]] LORENTZ_INLINE detail::MaskOf<T> positive() const { return positive_; }

  /// A C⁻¹.
  template <int Rows, class Operand>
  [[nodiscard]] LORENTZ_INLINE Matrix<Rows, N, T> divide(const Operand& a) const {
    Matrix<Rows, N, T> result;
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
  [[nodiscard]] LORENTZ_INLINE T substitute(T sum, const T* known, int i, int begin, int end) const {
    LORENTZ_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k >= begin && k < end) sum -= factor_(i, k) * known[k];
    }
    return sum * factor_(i, i);
  }

  Symmetric<N, T> factor_;  // with the diagonal inverted
  detail::MaskOf<T> positive_ = true;
};

}  // namespace lorentz
