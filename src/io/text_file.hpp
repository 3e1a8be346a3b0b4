#pragma once

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lorentz::io::detail {

/// Whether all of the text is one number.
template <class T>
bool parse(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

/// The words of a line, as TextFile::next_words takes them.
void split_row(std::string_view row, std::vector<std::string_view>& words);

/// The lines of a file, plain or gzipped, with errors that name file and line.
class TextFile {
 public:
  static constexpr std::size_t max_bytes = std::size_t{1} << 30;
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 20;

  explicit TextFile(const std::filesystem::path& file);

  /// The start of a file in lower case, for telling formats apart.
  static std::string head(const std::filesystem::path& file);

  [[nodiscard]] std::string_view whole() const { return {text_.data(), text_.size() - padding}; }

  /// The text from the next line on. Zero bytes follow its end, more than are read in one go.
  [[nodiscard]] std::string_view unread() const {
    return {text_.data() + offset_, at_end() ? 0 : whole().size() - offset_};
  }

  /// Counts the next line as read, up to where the one after it starts.
  void skip_line(const char* end) {
    offset_ = end - text_.data();
    ++line_;
  }

  /// Moves to the next line; false at the end.
  bool next_line();

  /// Makes the current line the next one again.
  void step_back() {
    offset_ = row_.data() - text_.data();
    --line_;
  }

  /// Moves to the next line that has words, for files whose columns have no names. Spaces, tabs, semicolons and quotes
  /// part them, and so do commas unless the line has a semicolon.
  bool next_words(std::vector<std::string_view>& words);

  /// One of those words as a number; beside semicolons it may have a decimal comma.
  [[nodiscard]] double number(std::string_view name, std::string_view word) const { return number(name, word, true); }

  [[nodiscard]] std::string_view row() const { return row_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool empty() const { return whole().empty(); }
  [[nodiscard]] bool at_end() const { return offset_ >= whole().size(); }

  /// A field of this line as a number that a float can hold. `name` is for the error.
  [[nodiscard]] double number(std::string_view name, std::string_view field, bool decimal_comma) const;

  /// These throw an InputError.
  [[noreturn]] void fail(const std::string& cause) const { fail_at(line_, cause); }
  [[noreturn]] void fail(std::string_view name, std::string_view field, const std::string& cause) const;
  [[noreturn]] void fail_at(int line, const std::string& cause) const;

 private:
  static constexpr std::size_t padding = 64;

  std::string file_, text_;
  std::size_t offset_ = 0;
  char line_end_ = '\n';
  int line_ = 0;
  std::string_view row_;
};

}  // namespace lorentz::io::detail
