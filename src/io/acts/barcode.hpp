#pragma once

#include <array>

namespace lorentz::io::detail {

/// A part of ACTS's 64-bit particle id.
struct BarcodeField {
  const char *column, *label;
  int shift, bits;
};

inline constexpr std::array<BarcodeField, 5> barcode_fields = {{{"particle_id_pv", "vp", 52, 12},
                                                                {"particle_id_sv", "vs", 40, 12},
                                                                {"particle_id_part", "p", 24, 16},
                                                                {"particle_id_gen", "g", 16, 8},
                                                                {"particle_id_subpart", "sp", 0, 16}}};

}  // namespace lorentz::io::detail
