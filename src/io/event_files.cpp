#include "io/event_files.hpp"

#include <set>

#include <fmt/format.h>

#include "lorentz/core/error.hpp"
#include "lorentz/io/events.hpp"
#include "lorentz/io/trackml.hpp"

namespace lorentz::io {
namespace {

/// The prefix of one of an event's files, or empty. A binary event is known by its file.
Path prefix_of(const Path& file, std::initializer_list<std::string_view> stems) {
  if (file.extension() == binary_event_extension) return file;
  std::string name = file.string();
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  for (const std::string_view stem : stems) {
    const std::string ending = fmt::format("-{}.csv", stem);
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return {};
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
    const Path prefix = prefix_of(path, {"hits", "cells", "measurements", "truth", "particles"});
    return {prefix.empty() ? path : prefix};
  }
  std::set<Path> prefixes;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (const Path prefix = prefix_of(entry.path(), {"hits", "cells", "measurements"}); !prefix.empty() && !hidden)
      prefixes.insert(prefix);
  }
  if (prefixes.empty())
    throw InputError(
        fmt::format("{}: the folder has no file named *-hits.csv, *-cells.csv or *-measurements.csv, with or without "
                    ".gz, nor *.lze",
                    path.string()));
  return {prefixes.begin(), prefixes.end()};
}

namespace detail {

Path required_file(const Path& prefix, std::string_view stem) {
  Path file = event_file(prefix, stem);
  if (file.empty())
    throw InputError(fmt::format("{}-{}.csv: no such file, with or without .gz", prefix.string(), stem));
  return file;
}

void require_on_module(const TableReader& table, const tracking::Module& module, Vec3 position) {
  const Vec3d local = module.to_local(position.as<double>());
  if (std::fabs(local.x) > 1.05F * module.half_u() + module.pitch_u ||
      std::fabs(local.y) > 1.05F * module.half_v + module.pitch_v || std::fabs(local.z) > 1 + module.thickness) {
    table.fail("the hit's position is not on its module");
  }
}

void CellReader::refuse(const TableReader& table, int column, int channels) {
  table.fail(fmt::format("channel ch{} = {} is outside its module, which has 0 to {}", column - 1,
                         table.integer(column), channels - 1));
}

}  // namespace detail
}  // namespace lorentz::io
