#include "io/table_reader.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <limits>
#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <zlib.h>

#include "lorentz/core/error.hpp"

namespace lorentz::io::detail {
namespace {

std::string read_file(const std::string& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw InputError(fmt::format("{}: cannot be opened: {}", file, std::generic_category().message(errno)));
  constexpr unsigned chunk = 1 << 20;
  gzbuffer(stream.get(), chunk / 8);
  std::string text;
  for (int count = 1; count > 0;) {
    const std::size_t size = text.size();
    if (size > TableReader::max_bytes) throw InputError(fmt::format("{}: holds more than the limit of 1 GiB", file));
    text.resize(size + chunk);
    count = gzread(stream.get(), text.data() + size, chunk);
    text.resize(size + std::max(count, 0));
  }
  int status = Z_OK;
  const char* message = gzerror(stream.get(), &status);
  if (status == Z_OK) return text;
  throw InputError(fmt::format("{}:{}: the file is cut off or damaged ({})", file, std::ranges::count(text, '\n') + 1,
                               std::string_view(message).substr(std::string_view(message).rfind(": ") + 2)));
}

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

template <class T>
bool parse(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& file, const std::vector<std::string>& required,
                         const std::vector<std::string>& optional)
    : file_(file.string()), text_(read_file(file_)), names_(required) {
  names_.insert(names_.end(), optional.begin(), optional.end());
  if (text_.starts_with("\xEF\xBB\xBF")) offset_ = 3;
  if (text_.find('\n') == std::string::npos) std::ranges::replace(text_, '\r', '\n');
  find_header(required.size());
}

bool TableReader::next_line() {
  if (offset_ >= text_.size()) return false;
  const std::size_t end = std::min(text_.find('\n', offset_), text_.size());
  row_ = std::string_view(text_).substr(offset_, end - offset_);
  offset_ = end + 1;
  ++line_;
  return true;
}

void TableReader::split() {
  fields_.clear();
  bool quoted = false;
  const char* start = row_.data();
  const auto add = [&](const char* end) {
    const std::string_view field = trimmed({start, end});
    if (separator_ != ' ' || !field.empty()) fields_.push_back(field);
  };
  for (const char& c : row_) {
    if (c == '"') quoted = !quoted;
    if (c != separator_ || quoted) continue;
    add(&c);
    start = &c + 1;
  }
  add(row_.data() + row_.size());
}

void TableReader::find_header(std::size_t required) {
  constexpr int max_title_lines = 100;
  std::vector<std::string> fewest_missing(names_.begin(), names_.begin() + static_cast<std::ptrdiff_t>(required));
  int nearest_line = 1;
  while (line_ < max_title_lines && next_line()) {
    if (row_.starts_with('#')) row_.remove_prefix(1);
    for (const char separator : {',', ';', '\t', ' '}) {
      separator_ = separator;
      split();
      places_.clear();
      std::vector<std::string> missing;
      for (const std::string& name : names_) {
        const auto matches = [&](std::string_view field) { return is_named(field, name); };
        const auto field = std::ranges::find_if(fields_, matches);
        if (std::ranges::count_if(fields_, matches) > 1) fail(fmt::format("the column {} is there twice", name));
        if (field == fields_.end() && places_.size() < required) missing.push_back(name);
        places_.push_back(field == fields_.end() ? -1 : static_cast<int>(field - fields_.begin()));
      }
      while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
      width_ = fields_.size();
      if (missing.empty()) return;
      if (missing.size() < fewest_missing.size()) {
        fewest_missing = missing;
        nearest_line = line_;
      }
    }
  }
  line_ = nearest_line;
  fail(text_.empty() ? "the file is empty: it lacks even a header"
                     : fmt::format("no header names the columns {}", fmt::join(fewest_missing, ", ")));
}

bool TableReader::next() {
  const auto is_empty = [](std::string_view field) { return field.empty(); };
  while (next_line()) {
    split();
    if (std::ranges::all_of(fields_, is_empty) || fields_.front().starts_with('#')) continue;
    while (fields_.size() > width_ && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() == width_) return true;
    fail(fmt::format("the row has {} fields where the header has {}{}", fields_.size(), width_,
                     offset_ >= text_.size() && fields_.size() < width_ ? ": the file is cut off" : ""));
  }
  return false;
}

double TableReader::number(int column) const {
  const std::string_view field = fields_[places_[column]];
  double value = 0;
  if (!parse(field, value)) {
    // A plus sign, Fortran's exponent, and the decimal comma that goes with semicolons.
    std::string plain(field.substr(field.starts_with('+') ? 1 : 0));
    std::ranges::replace_if(plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
    if (separator_ == ';') std::ranges::replace(plain, ',', '.');
    if (field.empty() && offset_ >= text_.size()) fail(column, "is missing: the file is cut off");
    if (!parse(plain, value)) fail(column, "is not a number");
  }
  if (!(std::fabs(value) <= std::numeric_limits<float>::max())) fail(column, "is not finite");
  return value;
}

float TableReader::real(int column) const { return static_cast<float>(number(column)); }

std::int64_t TableReader::integer(int column) const {
  std::string_view field = fields_[places_[column]];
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

int TableReader::integer(int column, int low, int high) const {
  const std::int64_t value = integer(column);
  if (value < low || value > high) fail(column, fmt::format("is outside {} to {}", low, high));
  return static_cast<int>(value);
}

void TableReader::fail(const std::string& cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_, line_, cause));
}

void TableReader::fail(int column, const std::string& cause) const {
  fail(fmt::format("{} '{}' {}", names_[column], fields_[places_[column]].substr(0, 40), cause));
}

}  // namespace lorentz::io::detail
