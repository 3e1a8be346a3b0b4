#include <cmath>
#include <numbers>

#include "io/structure_formats.hpp"
#include "io/words.hpp"

namespace lorentz::io::detail {
namespace {

ewald::Cell parse_cell(const TextFile& text, const std::vector<std::string_view>& words) {
  if (words.size() < 7) text.fail("CRYST1 needs three lengths and three angles");
  const auto length = [&](int i) { return text.number("the cell's length", words[1 + i]); };
  const auto cosine = [&](int i) {
    return std::sin((90 - text.number("the cell's angle", words[4 + i])) * std::numbers::pi / 180);
  };
  const double sine = std::sqrt(1 - square(cosine(2)));
  const double y = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const ewald::Cell cell{{{length(0), 0, 0},
                          length(1) * Vec3d{cosine(2), sine, 0},
                          length(2) * Vec3d{cosine(1), y, std::sqrt(1 - square(cosine(1)) - square(y))}}};
  check_cell(text, cell);
  if (length(0) == 1 && length(1) == 1 && length(2) == 1) text.fail("CRYST1 has the 1 Å cube that stands for no cell");
  return cell;
}

/// Fixed columns leave no space before a long negative number, nor after HETATM.
std::string spaced(std::string_view row) {
  std::string result;
  for (const char c : row) {
    const bool sign_after_digit =
        c == '-' && !result.empty() && std::isdigit(static_cast<unsigned char>(result.back())) != 0;
    if (sign_after_digit || (result.size() == 6 && lower_case(result) == "hetatm")) result += ' ';
    result += c;
  }
  return result;
}

/// Nor do they after an atom's name, which ends with column 16, if the residue's has four letters.
void part_name_from_residue(std::string_view row, std::vector<std::string_view>& words) {
  constexpr std::size_t name_start = 12, name_end = 16;
  const std::string_view both = words[2];
  const std::size_t start = row.find(both);
  if ((start != name_start && start != name_start + 1) || start + both.size() <= name_end) return;
  words[2] = both.substr(0, name_end - start);
  words.insert(words.begin() + 3, both.substr(name_end - start));
}

/// For a row that does not state it. An ion's residue has its name; otherwise the first letter is all that can be told.
std::string_view element_of(std::string_view name, std::string_view residue) {
  const auto symbol = [](std::string_view word) {
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    const auto* first = std::ranges::find_if(word, is_letter);
    return std::string_view(first, std::find_if_not(first, word.end(), is_letter));
  };
  const std::string_view letters = symbol(name);
  if (letters.size() == 2 && lower_case(letters) == lower_case(symbol(residue))) return letters;
  return !letters.empty() && lower_case(letters).find_first_of("hbcnofpski") == 0 ? letters.substr(0, 1) : "X";
}

}  // namespace

ewald::System read_pqr(TextFile& text) {
  ewald::System system{};
  bool has_cell = false;
  bool model_ended = false;
  std::vector<std::string_view> words;
  std::string residue;
  while (text.next_line()) {
    const std::string row = spaced(text.row());
    split_words(row, words, " \t\r;");
    const std::string record = words.empty() ? "" : lower_case(words[0]);
    if (record == "cryst1") system.cell = parse_cell(text, words);
    has_cell |= record == "cryst1";
    model_ended |= !system.charges.empty() && (record == "endmdl" || record == "model" || record == "end");
    if (record != "atom" && record != "hetatm") continue;
    if (model_ended) text.fail("a second model starts: the file must hold one");

    // Record, serial, name, residue, perhaps a chain, residue number, x, y, z, charge, radius, perhaps an element.
    std::string_view element;
    if (std::isalpha(static_cast<unsigned char>(words.back()[0])) != 0 && words.back().size() <= 2) {
      element = words.back();
      words.pop_back();
    }
    if (words.size() == 8 || words.size() == 9) part_name_from_residue(text.row(), words);
    const std::size_t first = words.size() - 5;
    if (words.size() < 9 || words.size() > 11 || !words[first].contains('.')) {
      text.fail("the line is cut off or is not PQR: it must end with x, y, z, charge and radius");
    }
    const auto coordinate = [&](int axis) { return text.number("the position", words[first + axis]); };
    system.positions.push_back({coordinate(0), coordinate(1), coordinate(2)});
    system.charges.push_back(text.number("the charge", words[first + 3]));
    std::string& species =
        system.species.emplace_back(lower_case(element.empty() ? element_of(words[2], words[3]) : element));
    species[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(species[0])));

    const std::string own = std::string(first > 4 ? words[first - 2] : "") + ' ' + std::string(words[first - 1]);
    system.molecules.push_back(system.molecules.empty() ? 0 : system.molecules.back() + (own == residue ? 0 : 1));
    residue = own;
  }
  if (!has_cell) text.fail_at(1, "the file has no CRYST1 line to give the cell");
  return system;
}

}  // namespace lorentz::io::detail
