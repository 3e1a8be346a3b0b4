#include "lorentz/io/structure.hpp"

#include <fmt/format.h>

#include "lorentz/core/error.hpp"

#include "io/structure_formats.hpp"
#include "io/table_reader.hpp"
#include "io/words.hpp"

namespace lorentz::io {
namespace {

/// Returns the number of columns before a pair: 1 for pandas's index, which has no name.
int skip_titles_of_pairs(detail::TextFile& text) {
  int first = 0;
  for (std::vector<std::string_view> words; text.next_line();) {
    detail::split_row(detail::without_comment(text.row()), words);
    if (words.size() == 2 && (text.row().starts_with(',') || text.row().starts_with(';'))) {
      first = 1;
    } else if (!words.empty() && !detail::is_title(words, std::ssize(words) == first + 2)) {
      text.step_back();
      break;
    }
  }
  return first;
}

}  // namespace

void detail::check_cell(const TextFile& text, const ewald::Cell& cell) {
  try {
    validate(cell);
  } catch (const InputError& error) {
    text.fail(error.what());
  }
}

ewald::System read_structure(const std::filesystem::path& file) {
  detail::TextFile text(file);
  const std::string name = detail::lower_case(file.filename().string());
  return name.ends_with(".pqr") || name.ends_with(".pqr.gz") ? detail::read_pqr(text)
                                                             : detail::read_extended_xyz(std::move(text));
}

std::vector<ewald::Pair> read_pairs(const std::filesystem::path& file, int atoms) {
  detail::TextFile text(file);
  const int first = skip_titles_of_pairs(text);
  detail::TableReader table(std::move(text), first + 2, {{"the index", first}, {"the index", first + 1}});
  std::vector<ewald::Pair> pairs;
  while (table.next()) {
    pairs.push_back({table.integer(0, 0, atoms - 1), table.integer(1, 0, atoms - 1)});
    if (pairs.back()[0] == pairs.back()[1]) table.fail("an atom is paired with itself");
  }
  return pairs;
}

}  // namespace lorentz::io
