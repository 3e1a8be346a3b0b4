#include <cmath>

#include "lorentz/core/matrix.hpp"

#include "support/common.hpp"

namespace lorentz::test {
namespace {

TEST(Math, FastAtan2AndLogKeepTheirStatedErrors) {
  Random random(1, 0);
  for (int i = 0; i < 20000; ++i) {
    const auto x = static_cast<float>(random.normal(100));
    const auto y = static_cast<float>(random.normal(100));
    ASSERT_NEAR(fast_atan2(y, x), std::atan2(y, x), 2e-5);
    const auto positive = static_cast<float>(std::exp(random.uniform(-60, 60)));
    ASSERT_NEAR(fast_log(positive), std::log(positive), 1e-4);
    ASSERT_EQ(sort_key(x) < sort_key(y), x < y);
  }
  EXPECT_EQ(fast_atan2(0.0F, 0.0F), 0);
}

TEST(Matrix, TransformAndCholeskyMatchPlainLoops) {
  Random random(2, 0);
  Matrix<5, 5> j{};
  Symmetric<5> c{};
  for (int row = 0; row < 5; ++row) {
    for (int column = 0; column < 5; ++column) {
      j(row, column) = static_cast<float>(random.normal());
      c(row, column) = static_cast<float>(row == column ? 6 : random.uniform(-1, 1));
    }
  }
  const Symmetric<5> product = transform(j, c);
  const Cholesky<5> factor(c);
  const Matrix<5, 5> quotient = factor.divide<5>(j * c);
  for (int a = 0; a < 5; ++a) {
    for (int b = 0; b < 5; ++b) {
      double expected = 0;
      for (int k = 0; k < 25; ++k) expected += double{j(a, k / 5)} * c(k / 5, k % 5) * j(b, k % 5);
      EXPECT_NEAR(product(a, b), expected, 1e-4);
      EXPECT_NEAR(quotient(a, b), j(a, b), 1e-5);
    }
  }
  EXPECT_TRUE(factor.positive());
  c(3, 1) = 7;
  EXPECT_FALSE(Cholesky<5>(c).positive());
  c(3, 1) = NAN;
  EXPECT_FALSE(Cholesky<5>(c).positive());
}

}  // namespace
}  // namespace lorentz::test
