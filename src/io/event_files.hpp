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

inline Index<std::int64_t> index_hits(const std::vector<simulation::Hit>& hits) {
  return {hits, [](const simulation::Hit& hit) { return hit.id; }};
}

/// These fail the table's row.
void require_room(const TableReader& table, std::size_t rows);
void require_on_module(const TableReader& table, const tracking::Module& module, Vec3 position);

/// The cell of a row whose second to fourth columns are its two channels and its value.
tracking::Cell cell_of(const TableReader& table, const tracking::Module& module, int index, bool swap_channels = false);

/// PREFIX-STEM.csv or its .gz, one of which must be there.
std::filesystem::path required_file(const std::filesystem::path& prefix, std::string_view stem);

}  // namespace lorentz::io::detail
