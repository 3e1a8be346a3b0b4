#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "lorentz/core/error.hpp"
#include "lorentz/io/trackml.hpp"

#include "io/table_reader.hpp"

namespace lorentz::io {
namespace {

using detail::TableReader;
using simulation::Event;
using simulation::Hit;

Path required_file(const Path& prefix, std::string_view stem) {
  Path file = event_file(prefix, stem);
  if (file.empty())
    throw InputError(fmt::format("{}-{}.csv: no such file, with or without .gz", prefix.string(), stem));
  return file;
}

/// The prefix of one of an event's files, or empty.
Path prefix_of(const Path& file, std::initializer_list<std::string_view> stems) {
  std::string name = file.string();
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const std::string_view stem : stems) {
    const std::string ending = fmt::format("-{}.csv", stem);
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return {};
}

/// Finds items by key. It is quickest when they are asked for in order, as files mostly do.
template <class Key>
class Index {
 public:
  template <class Items, class KeyOf>
  Index(const Items& items, const KeyOf& key_of) {
    entries_.reserve(items.size());
    for (const auto& item : items) entries_.emplace_back(key_of(item), static_cast<int>(entries_.size()));
    if (!std::ranges::is_sorted(entries_)) std::ranges::sort(entries_);
  }

  /// -1 if there is none.
  int find(const Key& key) {
    const auto is_at = [&](std::size_t i) { return i < entries_.size() && entries_[i].first == key; };
    if (!is_at(last_)) ++last_;
    if (!is_at(last_)) last_ = std::ranges::lower_bound(entries_, key, {}, &Entry::first) - entries_.begin();
    return is_at(last_) ? entries_[last_].second : -1;
  }

  /// The later of two items with one key, or -1.
  [[nodiscard]] int repeat() const {
    const auto first = std::ranges::adjacent_find(entries_, {}, &Entry::first);
    return first == entries_.end() ? -1 : std::next(first)->second;
  }

 private:
  using Entry = std::pair<Key, int>;
  std::vector<Entry> entries_;
  std::size_t last_ = 0;
};

Index<std::int64_t> index_hits(const std::vector<Hit>& hits) {
  return {hits, [](const Hit& hit) { return hit.id; }};
}

void require_room(const TableReader& table, std::size_t rows) {
  if (rows >= tracking::max_event_size) table.fail("the file has more than the limit of 16,777,215 rows");
}

bool is_on(const tracking::Module& module, Vec3 position) {
  const Vec3 offset = position - module.centre;
  return std::fabs(dot(offset, module.axis_u)) <= 1.05F * module.half_u() + module.pitch_u &&
         std::fabs(dot(offset, module.axis_v)) <= 1.05F * module.half_v + module.pitch_v &&
         std::fabs(dot(offset, module.normal())) <= 1 + module.thickness;
}

struct HitsFile {
  Path file;
  std::vector<Hit> hits;
  std::vector<int> lines;
};

HitsFile read_hits_file(const Path& prefix, const tracking::Layout& layout, bool positions) {
  HitsFile result{required_file(prefix, "hits"), {}, {}};
  std::vector<std::string> columns = {"hit_id", "volume_id", "layer_id", "module_id"};
  const std::vector<std::string> coordinates = {"x", "y", "z"};
  if (positions) columns.insert(columns.end(), coordinates.begin(), coordinates.end());
  TableReader table(result.file, columns, positions ? std::vector<std::string>() : coordinates);
  Index<tracking::ModuleName> modules(layout.names, std::identity());
  const auto id = [&](int column) { return table.integer(column, 0, std::numeric_limits<int>::max()); };
  while (table.next()) {
    require_room(table, result.hits.size());
    const tracking::ModuleName name{id(1), id(2), id(3)};
    Hit hit{table.integer(0), modules.find(name), {}};
    if (hit.module < 0) {
      table.fail(fmt::format("unknown module: the detector has no volume {}, layer {}, module {}", name.volume,
                             name.layer, name.module));
    }
    // Even where it is not used, a position that is no number shows a damaged file.
    if (table.has(4) && table.has(5) && table.has(6)) hit.position = {table.real(4), table.real(5), table.real(6)};
    if (positions && !is_on(layout.modules[hit.module], hit.position))
      table.fail("the hit's position is not on its module");
    result.hits.push_back(hit);
    result.lines.push_back(table.line());
  }
  if (const int repeat = index_hits(result.hits).repeat(); repeat >= 0) {
    throw InputError(fmt::format("{}:{}: hit_id {} is there twice", result.file.string(), result.lines[repeat],
                                 result.hits[repeat].id));
  }
  return result;
}

int find_hit(const TableReader& table, Index<std::int64_t>& hits, const Path& hits_file) {
  const int hit = hits.find(table.integer(0));
  if (hit < 0)
    table.fail(fmt::format("hit_id {} is not in {}, which may be cut off", table.integer(0), hits_file.string()));
  return hit;
}

}  // namespace

Path event_file(const Path& prefix, std::string_view stem) {
  for (const char* ending : {"", ".gz"}) {
    Path file = fmt::format("{}-{}.csv{}", prefix.string(), stem, ending);
    if (std::filesystem::exists(file)) return file;
  }
  return {};
}

std::vector<Path> find_events(const Path& path) {
  if (!std::filesystem::is_directory(path)) {
    const Path prefix = prefix_of(path, {"hits", "cells", "truth", "particles"});
    return {prefix.empty() ? path : prefix};
  }
  std::set<Path> prefixes;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (const Path prefix = prefix_of(entry.path(), {"hits", "cells"}); !prefix.empty() && !hidden)
      prefixes.insert(prefix);
  }
  if (prefixes.empty())
    throw InputError(fmt::format("{}: the folder has no file named *-hits.csv or *-hits.csv.gz", path.string()));
  return {prefixes.begin(), prefixes.end()};
}

Event read_hits(const Path& prefix, const tracking::Layout& layout) {
  return {read_hits_file(prefix, layout, true).hits, {}, {}};
}

Event read_cells(const Path& prefix, const tracking::Layout& layout) {
  HitsFile hits = read_hits_file(prefix, layout, false);
  auto index = index_hits(hits.hits);
  Event event;
  std::vector<bool> has_cells(hits.hits.size());
  TableReader table(required_file(prefix, "cells"), {"hit_id", "ch0", "ch1", "value"});
  while (table.next()) {
    require_room(table, event.cells.size());
    const int hit = find_hit(table, index, hits.file);
    const int module = hits.hits[hit].module;
    const auto channel = [&](int column, int channels) {
      const std::int64_t value = table.integer(column);
      if (value < 0 || value >= channels) {
        table.fail(
            fmt::format("channel ch{} = {} is outside its module, which has 0 to {}", column - 1, value, channels - 1));
      }
      return static_cast<std::uint16_t>(value);
    };
    event.cells.push_back({module, channel(1, layout.modules[module].channels_u()),
                           channel(2, layout.modules[module].channels_v()), table.real(3)});
    if (event.cells.back().value < 0) table.fail("the value is negative");
    event.hit_of_cell.push_back(hit);
    has_cells[hit] = true;
  }
  if (const auto bare = std::find(has_cells.begin(), has_cells.end(), false); bare != has_cells.end()) {
    const auto hit = bare - has_cells.begin();
    table.fail(fmt::format("the file seems cut off: it ends with no cell for hit_id {} ({}:{})", hits.hits[hit].id,
                           hits.file.string(), hits.lines[hit]));
  }
  event.hits = std::move(hits.hits);
  return event;
}

std::vector<tracking::Measurement> measurements_of(const Event& event, const DetectorFile& detector) {
  std::vector<tracking::Measurement> measurements;
  measurements.reserve(event.hits.size());
  for (const Hit& hit : event.hits) {
    const tracking::Module& module = detector.layout.modules.at(hit.module);
    const Vec3 offset = hit.position - module.centre;
    const float bias = detector.hit_bias.empty() ? 0 : detector.hit_bias[hit.module];
    measurements.push_back({hit.module, dot(offset, module.axis_u) - bias, dot(offset, module.axis_v),
                            square(module.pitch_u) / 12, square(module.pitch_v) / 12,
                            static_cast<int>(measurements.size())});
  }
  return measurements;
}

std::optional<simulation::Truth> read_truth(const Path& prefix, const Event& event) {
  const Path truth_file = event_file(prefix, "truth");
  const Path particles_file = event_file(prefix, "particles");
  if (truth_file.empty() || particles_file.empty()) return {};

  simulation::Truth truth;
  truth.hits.resize(event.hits.size());
  auto index = index_hits(event.hits);
  const Path hits_file = event_file(prefix, "hits");
  std::size_t rows = 0;
  TableReader labels(truth_file, {"hit_id", "particle_id"});
  for (; labels.next(); ++rows) truth.hits[find_hit(labels, index, hits_file)].particle = labels.integer(1);
  if (rows < event.hits.size())
    labels.fail(fmt::format("the file seems cut off: it has {} rows for {} hits", rows, event.hits.size()));

  TableReader table(particles_file, {"particle_id", "vx", "vy", "vz", "px", "py", "pz", "q", "nhits"},
                    {"particle_type"});
  const auto small = [&](int column) { return table.integer(column, -2000000000, 2000000000); };
  while (table.next()) {
    truth.particles.push_back({table.integer(0),
                               table.has(9) ? small(9) : 0,
                               {table.real(1), table.real(2), table.real(3)},
                               {table.real(4), table.real(5), table.real(6)},
                               small(7),
                               small(8)});
  }
  return truth;
}

}  // namespace lorentz::io
