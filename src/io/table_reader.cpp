#include "io/table_reader.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/words.hpp"

namespace lorentz::io::detail {
namespace {

bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '"'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

bool is_named(std::string_view field, std::string_view name) {
  return std::ranges::equal(field, name,
                            [](unsigned char a, char b) { return (a == ' ' ? '_' : std::tolower(a)) == b; });
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& file, const std::vector<std::string>& required,
                         const std::vector<std::string>& optional)
    : text_(file), names_(required) {
  names_.insert(names_.end(), optional.begin(), optional.end());
  find_header(required.size());
}

TableReader::TableReader(TextFile text, std::size_t width, const std::vector<Column>& columns)
    : text_(std::move(text)), width_(width), separator_(' '), has_header_(false), fields_(width) {
  for (const auto& [name, place] : columns) {
    names_.push_back(name);
    places_.push_back(place);
  }
  // A row that has another is left to `split`.
  for (const char separator : {'\t', ',', ';'}) {
    if (text_.unread().contains(separator)) separator_ = separator;
  }
}

void TableReader::split(std::string_view row) {
  fields_.clear();
  if (!has_header_) {
    split_row(without_comment(row), words_);
    for (const std::string_view word : words_) fields_.push_back({word});
    return;
  }
  bool quoted = false;
  const char* start = row.data();
  const auto add = [&](const char* end) {
    const std::string_view field = trimmed({start, end});
    if (separator_ != ' ' || !field.empty()) fields_.push_back({field});
  };
  for (const char& c : row) {
    if (c == '"') quoted = !quoted;
    if (c != separator_ || quoted) continue;
    add(&c);
    start = &c + 1;
  }
  add(row.data() + row.size());
}

void TableReader::find_header(std::size_t required) {
  constexpr int max_title_lines = 100;
  std::vector<std::string> fewest_missing(names_.begin(), names_.begin() + static_cast<std::ptrdiff_t>(required));
  int nearest_line = 1;
  while (line() < max_title_lines && text_.next_line()) {
    for (const char separator : {',', ';', '\t', ' '}) {
      separator_ = separator;
      split(text_.row().substr(text_.row().starts_with('#') ? 1 : 0));
      places_.clear();
      std::vector<std::string> missing;
      for (const std::string& name : names_) {
        const auto matches = [&](const Field& field) { return is_named(field.text, name); };
        const auto field = std::ranges::find_if(fields_, matches);
        if (std::ranges::count_if(fields_, matches) > 1) fail(fmt::format("the column {} is there twice", name));
        if (field == fields_.end() && places_.size() < required) missing.push_back(name);
        places_.push_back(field == fields_.end() ? -1 : static_cast<int>(field - fields_.begin()));
      }
      while (!fields_.empty() && fields_.back().text.empty()) fields_.pop_back();
      width_ = fields_.size();
      if (missing.empty()) return;
      if (missing.size() < fewest_missing.size()) {
        fewest_missing = missing;
        nearest_line = line();
      }
    }
  }
  text_.fail_at(nearest_line, text_.empty()
                                  ? "the file is empty: it lacks even a header"
                                  : fmt::format("no header names the columns {}", fmt::join(fewest_missing, ", ")));
}

bool TableReader::next_fields() {
  const auto is_empty = [](const Field& field) { return field.text.empty(); };
  while (text_.next_line()) {
    split(text_.row());
    if (!std::ranges::all_of(fields_, is_empty) && !fields_.front().text.starts_with('#')) return true;
  }
  fields_.resize(width_);
  return false;
}

bool TableReader::next_row() {
  if (!next_fields()) return false;
  while (fields_.size() > width_ && fields_.back().text.empty()) fields_.pop_back();
  if (fields_.size() == width_) return true;
  fail(fmt::format("the row has {} fields where {} {}{}", fields_.size(), has_header_ ? "the header has" : "it needs",
                   width_, text_.at_end() && fields_.size() < width_ ? ": the file is cut off" : ""));
}

std::int64_t TableReader::parse_integer(int column) const {
  std::string_view field = text(column);
  std::int64_t value = 0;
  if (parse(field, value)) return value;
  // 7.0 is 7; but 7.000 could be seven thousand.
  const std::size_t point = field.find_first_of(".,");
  if (point != std::string_view::npos && field.size() - point == 4 && separator_ == ';')
    fail(column, "is ambiguous: write it with no point or comma");
  const double real = number(column);
  if (real != std::trunc(real)) fail(column, "is not a whole number");
  if (std::fabs(real) >= 0x1p53) fail(column, "is too large to be exact unless it is written with digits alone");
  return static_cast<std::int64_t>(real);
}

void TableReader::refuse_range(int column, int low, int high) const {
  fail(column, fmt::format("is outside {} to {}", low, high));
}

std::uint64_t TableReader::identifier(int column) const {
  std::uint64_t value = 0;
  return field(column).decimals != 0 && parse(text(column), value) ? value
                                                                   : static_cast<std::uint64_t>(integer(column));
}

void TableReader::fail(int column, const std::string& cause) const { text_.fail(names_[column], text(column), cause); }

}  // namespace lorentz::io::detail
