#pragma once

// What the readers of events share.

#include <algorithm>
#include <vector>

#include "lorentz/simulation/event.hpp"
#include "lorentz/tracking/module.hpp"

#include "io/table_reader.hpp"

namespace lorentz::io::detail {

/// Finds items by key. It is quickest when they are asked for in order, as files mostly do.
template <class Key>
class Index {
 public:
  template <class Items, class KeyOf>
  Index(const Items& items, const KeyOf& key_of) {
    entries_.resize(items.size());
    for (int i = 0; i < std::ssize(items); ++i) entries_[i] = {key_of(items[i]), i};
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

inline Index<std::int64_t> index_hits(const std::vector<simulation::Hit>& hits) {
  return {hits, [](const simulation::Hit& hit) { return hit.id; }};
}

/// These fail the table's row.
inline void require_room(const TableReader& table, std::size_t rows) {
  if (rows >= tracking::max_event_size) table.fail("the file has more than the limit of 16,777,215 rows");
}
void require_on_module(const TableReader& table, const tracking::Module& module, Vec3 position);

/// Reads rows whose second to fourth columns are a cell's two channels and its value.
class CellReader {
 public:
  explicit CellReader(const tracking::Layout& layout) : layout_(layout) {}

  tracking::Cell operator()(const TableReader& table, int module, bool swap_channels = false) {
    if (module != module_) channels_ = {layout_.modules[module].channels_u(), layout_.modules[module].channels_v()};
    module_ = module;
    const auto channel = [&](int column, int channels) {
      const std::int64_t value = table.integer(column);
      if (value < 0 || value >= channels) refuse(table, column, channels);
      return static_cast<std::uint16_t>(value);
    };
    const tracking::Cell cell{module, channel(swap_channels ? 2 : 1, channels_[0]),
                              channel(swap_channels ? 1 : 2, channels_[1]), table.real(3)};
    if (cell.value < 0) table.fail("the value is negative");
    return cell;
  }

 private:
  [[noreturn]] static void refuse(const TableReader& table, int column, int channels);

  const tracking::Layout& layout_;
  int module_ = -1;
  std::array<int, 2> channels_{};
};

/// PREFIX-STEM.csv or its .gz, one of which must be there.
std::filesystem::path required_file(const std::filesystem::path& prefix, std::string_view stem);

}  // namespace lorentz::io::detail
