#include <algorithm>

#include <fmt/format.h>

#include "lorentz/core/error.hpp"
#include "lorentz/io/detector.hpp"

#include "io/byte_reader.hpp"
#include "io/radial_sign.hpp"
#include "io/table_reader.hpp"
#include "io/words.hpp"

namespace lorentz::io {
namespace {

using detail::TextFile;
using tracking::FieldMap;

constexpr std::string_view covfie_magic = "\xAB\x1E\x4F\xC0";

void expect(detail::ByteReader& in, std::uint32_t magic, std::uint32_t tag) {
  const auto found = in.take<std::array<std::uint32_t, 2>>();
  if (found[0] == magic && found[1] == tag) return;
  throw InputError(fmt::format(
      "it has the block {:#x} where {:#x} belongs: only an affine map of a strided array of 3D vectors is supported",
      found[1], tag));
}

FieldMap read_covfie(std::string_view bytes) {
  constexpr std::uint32_t opening = 0xC04F1EAB;
  constexpr std::uint32_t closing = 0xC04F1E70;
  constexpr std::array<std::uint32_t, 4> tags = {0xAB000000, 0xAB020000, 0xAB020010, 0xAB010000};
  detail::ByteReader in(bytes);
  expect(in, opening, tags[0]);
  expect(in, opening, tags[1]);
  const auto m = in.take<std::array<float, 12>>();  // from a position to an index
  require(m[1] == 0 && m[2] == 0 && m[4] == 0 && m[6] == 0 && m[8] == 0 && m[9] == 0,
          "a rotated grid is not supported");
  expect(in, opening, tags[2]);
  const auto [nx, ny, nz] = in.take<std::array<std::uint64_t, 3>>();
  expect(in, opening, tags[3]);
  const auto width = in.take<std::uint32_t>();
  const auto count = in.take<std::uint64_t>();
  require(count <= tracking::max_field_nodes, "a field map may have 67,108,864 nodes at most");
  require((width == 4 || width == 8) && max(nx, max(ny, nz)) <= count && nx * ny <= count && nx * ny * nz == count,
          "its sizes do not agree");
  require(in.rest().size() >= 3 * count * width, "the file is cut off");

  const auto position = [&](float x, float y, float z) {
    return Vec3{(x - m[3]) / m[0], (y - m[7]) / m[5], (z - m[11]) / m[10]};
  };
  FieldMap map{false,
               position(0, 0, 0),
               position(static_cast<float>(nx) - 1, static_cast<float>(ny) - 1, static_cast<float>(nz) - 1),
               {static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)},
               std::vector<Vec3>(count)};
  // Its last axis runs fastest, and its values are in ACTS's units.
  for (std::uint64_t i = 0; i < count; ++i) {
    const Vec3 value = width == 4 ? in.take<Vec3>() : in.take<Vec3d>().as<float>();
    map.values[(i % nz * ny + i / nz % ny) * nx + i / (nz * ny)] = (1 / tracking::curvature_per_tesla) * value;
  }
  for (int i = 3; i >= 0; --i) expect(in, closing, tags[i] + 0x20000000);
  return map;
}

/// Positions, then the field's components: six columns or four.
struct Rows {
  std::size_t width = 0;
  std::vector<float> numbers;

  [[nodiscard]] std::size_t size() const { return numbers.size() / width; }
  [[nodiscard]] float at(std::size_t row, std::size_t column) const { return numbers[row * width + column]; }
};

Rows read_columns(detail::TableReader table, std::size_t width) {
  Rows rows{width, {}};
  while (table.next()) {
    for (std::size_t column = 0; column < width; ++column) rows.numbers.push_back(table.real(static_cast<int>(column)));
  }
  return rows;
}

Rows read_rows(const Path& file, TextFile text) {
  const std::vector<std::string> headers[2] = {{"x", "y", "z", "bx", "by", "bz"}, {"r", "z", "br", "bz"}};
  for (std::vector<std::string_view> words; text.next_words(words);) {
    const std::size_t width = words.size();
    if (!detail::is_title(words, width == 4 || width == 6)) {
      if (width != 4 && width != 6)
        text.fail(fmt::format("the row has {} numbers: all need x y z Bx By Bz, or r z Br Bz", width));
      std::vector<detail::TableReader::Column> columns;
      for (const std::string& name : headers[width == 4 ? 1 : 0])
        columns.push_back({name, static_cast<int>(columns.size())});
      text.step_back();
      return read_columns({std::move(text), width, columns}, width);
    }
    const std::string title = detail::lower_case(text.row().substr(text.row().starts_with('#') ? 1 : 0));
    detail::split_row(title, words);
    for (const auto& names : headers) {
      if (words.size() > 1 && words[0] != "%" &&
          std::ranges::all_of(names, [&](auto& name) { return std::ranges::count(words, name) > 0; }))
        return read_columns({file, names}, names.size());
    }
  }
  text.fail("the file has no rows of numbers");
}

FieldMap grid_of(const Rows& rows, FieldUnits units) {
  require(rows.size() > 0, "the file has no rows of numbers");
  const std::size_t axes = rows.width / 2;
  FieldMap map{.cylindrical = axes == 2, .counts = {1, 1, 1}};
  std::array<float, 3> low{};
  std::array<float, 3> high{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    std::vector<float> places(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) places[row] = rows.at(row, axis);
    std::ranges::sort(places);
    low[axis] = places.front();
    high[axis] = places.back();
    for (std::size_t i = 1; i < places.size(); ++i)
      map.counts[axis] += places[i] - places[i - 1] > 1e-5F * (high[axis] - low[axis]) ? 1 : 0;
  }
  if (1.0 * map.counts[0] * map.counts[1] * map.counts[2] != static_cast<double>(rows.size())) {
    throw InputError(fmt::format("its {} rows do not fill their grid of {} x {} x {} nodes: is it cut off?",
                                 rows.size(), map.counts[0], map.counts[1], map.counts[2]));
  }
  map.low = static_cast<float>(units.mm) * Vec3{low[0], low[1], low[2]};
  map.high = static_cast<float>(units.mm) * Vec3{high[0], high[1], high[2]};
  map.values.assign(rows.size(), {NAN, 0, 0});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::size_t node = 0;
    for (std::size_t axis = axes; axis-- > 0;) {
      const double index =
          (rows.at(row, axis) - double{low[axis]}) / (double{high[axis]} - low[axis]) * (map.counts[axis] - 1);
      require(std::fabs(index - std::round(index)) < 0.01,
              "it is not a grid with two or more evenly spaced nodes along each axis");
      node = node * map.counts[axis] + std::lround(index);
    }
    require(std::isnan(map.values[node].x), "a node is there twice");
    map.values[node] = static_cast<float>(units.tesla) *
                       Vec3{rows.at(row, axes), axes == 3 ? rows.at(row, 4) : 0, rows.at(row, rows.width - 1)};
  }
  detail::restore_radial_signs(map);
  return map;
}

}  // namespace

FieldMap read_field_map(const Path& file, FieldUnits units) {
  require(units.mm > 0 && units.tesla != 0, "a field map's units must not be zero, nor its length's negative");
  TextFile text(file);
  const auto naming_the_file = [&](const auto& make) {
    try {
      return make();
    } catch (const InputError& error) {
      throw InputError(file.string() + ": " + error.what());
    }
  };
  if (text.whole().starts_with(covfie_magic)) return naming_the_file([&] { return read_covfie(text.whole()); });
  const Rows rows = read_rows(file, std::move(text));
  return naming_the_file([&] { return grid_of(rows, units); });
}

}  // namespace lorentz::io
