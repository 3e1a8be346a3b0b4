#include <algorithm>
#include <map>

#include "io/detector/formats.hpp"
#include "io/json_file.hpp"
#include "io/output_file.hpp"
#include "io/table_reader.hpp"

namespace lorentz::io {
namespace {

using namespace detail;
using tracking::Motion;

/// The motions that are not none, by a key of each module's.
template <class Key>
auto moving_by(std::span<const Motion> motions, const Key& key) {
  std::map<decltype(key(0)), Motion> moving;
  for (std::size_t i = 0; i < motions.size(); ++i) {
    if (!motions[i].is_none()) moving[key(i)] = motions[i];
  }
  return moving;
}

/// TrackML's and ACTS's tables name these columns alike. All other text stays as it is.
void move_in_table(const Path& source, const std::map<tracking::ModuleName, Motion>& motions, OutputFile& out) {
  constexpr int centre = 3;
  TableReader table(source,
                    {"volume_id", "layer_id", "module_id", "cx", "cy", "cz", "rot_xu", "rot_yu", "rot_zu", "rot_xv",
                     "rot_yv", "rot_zv"},
                    {"rot_xw", "rot_yw", "rot_zw"});
  const char* copied = table.whole().data();
  while (table.next()) {
    const auto id = [&](int column) { return table.integer(column, 0, INT32_MAX); };
    const auto found = motions.find({id(0), id(1), id(2)});
    if (found == motions.end()) continue;
    std::map<const char*, std::pair<std::size_t, double>> changes;  // by place: the old length and the new value
    bool decimal_comma = false;
    for (int first = centre; first < centre + 12 && table.has(first) && table.has(first + 1) && table.has(first + 2);
         first += 3) {
      const Vec3d old = table.vector(first);
      const auto [x, y, z] = first == centre ? found->second.moved(old) : found->second.turned(old);
      for (const auto& [column, value] : {std::pair{first, x}, {first + 1, y}, {first + 2, z}}) {
        changes[table.text(column).data()] = {table.text(column).size(), value};
        decimal_comma |= table.text(column).contains(',');
      }
    }
    for (const auto& [place, change] : changes) {
      std::string number = fmt::format("{:.9g}", change.second);
      if (decimal_comma) std::ranges::replace(number, '.', ',');
      out.print(FMT_COMPILE("{}{}"), std::string_view(copied, place), number);
      copied = place + change.first;
    }
  }
  out.print(FMT_COMPILE("{}"), table.whole().substr(copied - table.whole().data()));
}

void move_in_detray(const Path& source, const std::map<std::uint64_t, Motion>& motions, OutputFile& out) {
  read_json(source, [&](Json json) {
    for (Json& volume : json.at("data").at("volumes")) {
      for (Json& surface : volume.at("surfaces")) {
        const auto found = surface.at("type") == sensitive ? motions.find(surface.at("source")) : motions.end();
        if (found == motions.end()) continue;
        const auto change = [&](Json& numbers, std::size_t first, auto how) {
          const Vec3d old{numbers.at(first), numbers.at(first + 1), numbers.at(first + 2)};
          const auto [x, y, z] = (found->second.*how)(old);
          for (const double value : {x, y, z}) numbers[first++] = value;
        };
        change(surface.at("transform").at("translation"), 0, &Motion::moved);
        for (const std::size_t first : {0, 3, 6})
          change(surface.at("transform").at("rotation"), first, &Motion::turned);
      }
    }
    out.print(FMT_COMPILE("{}\n"), json.dump());
  });
}

}  // namespace

void write_moved_detector(const Path& file, const Path& source, const DetectorFile& detector,
                          std::span<const Motion> motions) {
  std::error_code absent;
  if (std::filesystem::equivalent(file, source, absent)) throw InputError(source.string() + " would be overwritten");
  require(motions.size() == detector.layout.modules.size(), "there must be a motion for each module");
  OutputFile out(file);
  if (is_json(TextFile::head(source))) {
    move_in_detray(source, moving_by(motions, [&](std::size_t i) { return detector.readouts.at(i).geometry_id; }), out);
  } else {
    move_in_table(source, moving_by(motions, [&](std::size_t i) { return detector.layout.names.at(i); }), out);
  }
  save(out);
}

}  // namespace lorentz::io
