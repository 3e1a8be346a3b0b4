#include "io/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <limits>
#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <zlib.h>

#include "lorentz/core/error.hpp"

#include "io/words.hpp"

namespace lorentz::io::detail {
namespace {

/// Stops once it has `wanted` bytes.
std::string read_file(const std::string& file, std::size_t wanted = SIZE_MAX) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw InputError(fmt::format("{}: cannot be opened: {}", file, std::generic_category().message(errno)));
  const auto chunk = static_cast<unsigned>(std::min<std::size_t>(wanted, 1 << 17));
  gzbuffer(stream.get(), chunk / 4);
  std::string text;
  std::error_code unknown;
  const std::size_t size_on_disk = std::filesystem::file_size(file, unknown);
  const auto require_within_limit = [&](std::size_t size) {
    if (size > TextFile::max_bytes) throw InputError(fmt::format("{}: holds more than the limit of 1 GiB", file));
  };
  if (!unknown) require_within_limit(size_on_disk);
  text.reserve(2 * chunk + (unknown ? 0 : std::min(size_on_disk, wanted)));
  for (int count = 1; count > 0 && text.size() < wanted;) {
    const std::size_t size = text.size();
    require_within_limit(size);
    text.resize_and_overwrite(size + chunk, [&](char* data, std::size_t) {
      count = gzread(stream.get(), data + size, chunk);
      return size + std::max(count, 0);
    });
  }
  int status = Z_OK;
  const char* message = gzerror(stream.get(), &status);
  if (status == Z_OK) return text;
  throw InputError(fmt::format("{}:{}: the file is cut off or damaged ({})", file, std::ranges::count(text, '\n') + 1,
                               std::string_view(message).substr(std::string_view(message).rfind(": ") + 2)));
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& file) : file_(file.string()), text_(read_file(file_)) {
  if (text_.starts_with("\xEF\xBB\xBF")) offset_ = 3;
  if (!text_.contains('\n')) line_end_ = '\r';
  text_.append(padding, '\0');
}

std::string TextFile::head(const std::filesystem::path& file) { return lower_case(read_file(file.string(), 1 << 14)); }

bool TextFile::next_line() {
  if (at_end()) return false;
  const std::size_t end = std::min(text_.find(line_end_, offset_), whole().size());
  row_ = std::string_view(text_).substr(offset_, end - offset_);
  offset_ = end + 1;
  ++line_;
  if (row_.size() > max_line_bytes) fail("the line is longer than the limit of 1 MiB");
  return true;
}

void split_row(std::string_view row, std::vector<std::string_view>& words) {
  const auto bit = [](char c) { return std::uint64_t{1} << c; };
  const std::uint64_t separators =
      bit(' ') | bit('\t') | bit('\r') | bit(';') | bit('"') | (row.contains(';') ? 0 : bit(','));
  split_words(row, words, [=](unsigned char c) { return c < 64 && (separators >> c & 1) != 0; });
}

bool TextFile::next_words(std::vector<std::string_view>& words) {
  while (next_line()) {
    split_row(row_, words);
    if (!words.empty()) return true;
  }
  return false;
}

double TextFile::number(std::string_view name, std::string_view field, bool decimal_comma) const {
  double value = 0;
  if (!parse(field, value)) {
    // A plus sign, and Fortran's exponent.
    std::string plain(field.substr(field.starts_with('+') ? 1 : 0));
    std::ranges::replace_if(plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
    if (decimal_comma) std::ranges::replace(plain, ',', '.');
    if (field.empty() && at_end()) fail(name, field, "is missing: the file is cut off");
    if (!parse(plain, value)) fail(name, field, "is not a number");
  }
  if (!(std::fabs(value) <= std::numeric_limits<float>::max())) fail(name, field, "is not finite");
  return value;
}

void TextFile::fail(std::string_view name, std::string_view field, const std::string& cause) const {
  fail(fmt::format("{} '{}' {}", name, field.substr(0, 40), cause));
}

void TextFile::fail_at(int line, const std::string& cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_, line, cause));
}

}  // namespace lorentz::io::detail
