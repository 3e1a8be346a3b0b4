#pragma once

// The lanes of kernels that follow many tracks: a vector register's on a CPU, and one for each thread on a GPU.

#if defined(__CUDACC__) || defined(__HIPCC__)
#include "core/wide/thread.hpp"
#else
#include "core/wide/row.hpp"
#endif

namespace lorentz::detail {

using Int = IntOf<Real>;
using Mask = MaskOf<Real>;
template <class Item>
using RowOf = decltype(row_of<Item>(nullptr, Int()));

}  // namespace lorentz::detail
