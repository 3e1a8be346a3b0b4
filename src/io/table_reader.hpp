#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_file.hpp"

namespace lorentz::io::detail {

/// Reads named columns of numbers from a text table, plain or gzipped.
///
/// The header is the first line that names all the required columns, in any order and letter case. Its separator
/// (comma, semicolon, tab or spaces) holds for the file. Empty rows and lines that start with # are passed over.
class TableReader {
 public:
  /// Columns are numbered as they are listed here, the required ones first.
  TableReader(const std::filesystem::path& file, const std::vector<std::string>& required,
              const std::vector<std::string>& optional = {});

  /// Moves to the next row; false at the end.
  bool next();

  [[nodiscard]] bool has(int column) const { return places_[column] >= 0; }
  [[nodiscard]] int line() const { return text_.line(); }

  [[nodiscard]] std::string_view text(int column) const { return fields_[places_[column]]; }

  /// A finite number.
  [[nodiscard]] double number(int column) const;
  [[nodiscard]] float real(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] int integer(int column, int low, int high) const;
  [[nodiscard]] std::uint64_t identifier(int column) const;

  /// Throws an InputError that names the file and the current line.
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(cause); }

 private:
  void split(std::string_view row);
  void find_header(std::size_t required);
  [[noreturn]] void fail(int column, const std::string& cause) const;

  TextFile text_;
  std::vector<std::string> names_;
  std::vector<int> places_;  // of each column among a row's fields; -1 if absent
  std::size_t width_ = 0;
  char separator_ = ',';
  std::vector<std::string_view> fields_;
};

}  // namespace lorentz::io::detail
