#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "lorentz/core/vector.hpp"

#include "io/text_file.hpp"

namespace lorentz::io::detail {

inline constexpr auto powers_of_ten = [] {
  std::array<std::int64_t, 16> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Reads columns of numbers from a text table, plain or gzipped. Empty rows and lines that start with # are passed
/// over.
class TableReader {
 public:
  /// The header is the first line that names all the required columns, in any order and letter case. Its separator
  /// (comma, semicolon, tab or spaces) holds for the file. Columns are numbered as they are listed here.
  TableReader(const std::filesystem::path& file, const std::vector<std::string>& required,
              const std::vector<std::string>& optional = {});

  struct Column {
    std::string name;
    int place = -1;  ///< among a row's fields; -1 if absent
  };

  /// The rest of a text, as rows with no header. Their fields are TextFile's words, and a comment may follow them.
  TableReader(TextFile text, std::size_t width, const std::vector<Column>& columns);

  /// Moves to the next row; false at the end.
  bool next() { return next_plain_row() || next_row(); }

  /// Fails with this cause if there is another row, of any width.
  void require_end(const std::string& cause) {
    if (next_fields()) fail(cause);
  }

  [[nodiscard]] bool has(int column) const { return places_[column] >= 0; }
  [[nodiscard]] int line() const { return text_.line(); }

  /// The text that the fields are views of.
  [[nodiscard]] std::string_view whole() const { return text_.whole(); }

  /// For reserving memory.
  [[nodiscard]] std::size_t rows_at_most() const {
    return std::min<std::size_t>(text_.whole().size() / (2 * width_), 1 << 24);
  }

  [[nodiscard]] std::string_view text(int column) const { return field(column).text; }

  /// A finite number.
  [[nodiscard]] double number(int column) const {
    const Field& f = field(column);
    // Both are exact, so their quotient is rounded correctly.
    if (f.decimals != Field::not_plain)
      return static_cast<double>(f.digits) / static_cast<double>(powers_of_ten[f.decimals]);
    return text_.number(names_[column], f.text, separator_ == ';');
  }
  [[nodiscard]] float real(int column) const { return static_cast<float>(number(column)); }

  /// From this column and the next two.
  [[nodiscard]] Vec3d vector(int first) const { return {number(first), number(first + 1), number(first + 2)}; }

  [[nodiscard]] std::int64_t integer(int column) const {
    return field(column).decimals == 0 ? field(column).digits : parse_integer(column);
  }
  [[nodiscard]] int integer(int column, int low, int high) const {
    const std::int64_t value = integer(column);
    if (value < low || value > high) refuse_range(column, low, high);
    return static_cast<int>(value);
  }
  [[nodiscard]] std::uint64_t identifier(int column) const;

  /// Throws an InputError that names the file and the current line.
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(cause); }

 private:
  struct Field {
    static constexpr int not_plain = -1;

    std::string_view text;
    std::int64_t digits = 0;  ///< of a plain decimal number, without its point
    int decimals = not_plain;
  };

  [[nodiscard]] const Field& field(int column) const { return fields_[places_[column]]; }
  [[nodiscard]] std::int64_t parse_integer(int column) const;
  [[noreturn]] void refuse_range(int column, int low, int high) const;
  bool next_plain_row();
  bool next_row();
  bool next_fields();
  void split(std::string_view row);
  void find_header(std::size_t required);
  [[noreturn]] void fail(int column, const std::string& cause) const;

  TextFile text_;
  std::vector<std::string> names_;
  std::vector<int> places_;  // of each column among a row's fields; -1 if absent
  std::size_t width_ = 0;
  char separator_ = ',';
  bool has_header_ = true;
  std::vector<std::string_view> words_;
  std::vector<Field> fields_;
};

}  // namespace lorentz::io::detail
