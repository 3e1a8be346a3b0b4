#include <map>

#include <fmt/ranges.h>

#include "lorentz/io/structure.hpp"

#include "io/output_file.hpp"
#include "io/structure_formats.hpp"
#include "io/table_reader.hpp"
#include "io/words.hpp"

namespace lorentz::io {
namespace {

using detail::TableReader;
using detail::TextFile;
using Words = std::vector<std::string_view>;
using Header = std::map<std::string, std::string>;

void skip(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

/// Takes a key or a value off the front of the line. One with spaces is in quotes, or if it is a value in brackets.
std::string_view take_item(std::string_view& rest, bool is_key) {
  const bool is_quoted = rest.starts_with('"') || (!is_key && rest.starts_with('\''));
  std::size_t end = 1;
  if (is_quoted) {
    while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
  } else if (!is_key && (rest.starts_with('[') || rest.starts_with('{'))) {
    for (int depth = 1; end < rest.size() && depth > 0; ++end)
      depth += rest[end] == '[' || rest[end] == '{' ? 1 : rest[end] == ']' || rest[end] == '}' ? -1 : 0;
  } else {
    end = std::min(rest.find_first_of(is_key ? " \t\r,;=" : " \t\r;"), rest.size());
  }
  const std::string_view item = is_quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.remove_prefix(std::min(end + (is_quoted ? 1 : 0), rest.size()));
  return item;
}

/// The key=value pairs of the second line, in lower case. A key that is spelt as the format has it goes before any
/// other spelling, which may be a note of the user's.
Header parse_header(std::string_view rest) {
  Header header;
  for (skip(rest, " \t\r,;"); !rest.empty(); skip(rest, " \t\r,;")) {
    const std::string_view key = take_item(rest, true);
    skip(rest, " \t");
    if (!rest.starts_with('=')) continue;
    skip(rest, "= \t");
    const std::string value = detail::lower_case(take_item(rest, false));
    const auto entry = header.try_emplace(detail::lower_case(key), value).first;
    if (key == "Lattice" || key == "Properties" || key == "pbc") entry->second = value;
  }
  return header;
}

Words value_of(const TextFile& text, const Header& header, const std::string& key,
               std::string_view separators = " \t,;{}[]") {
  const auto found = header.find(key);
  if (found == header.end())
    text.fail(fmt::format("the line has no {}=: extended XYZ needs Lattice and Properties", key));
  Words words;
  detail::split_words(found->second, words, separators);
  return words;
}

ewald::Cell parse_cell(const TextFile& text, const Header& header) {
  const Words lattice = value_of(text, header, "lattice");
  if (lattice.size() != 9) text.fail(fmt::format("Lattice has {} numbers where it needs 9", lattice.size()));
  ewald::Cell cell;
  const auto at = [&](int i) { return text.number("Lattice", lattice[i]); };
  for (int axis = 0; axis < 3; ++axis) cell.edges[axis] = {at(3 * axis), at(3 * axis + 1), at(3 * axis + 2)};
  if (header.contains("pbc")) {
    const Words flags = value_of(text, header, "pbc");
    for (int axis = 0; axis < 3; ++axis) {
      const char flag = flags.size() == 3 ? flags[axis][0] : '?';
      if (!std::string_view("tf10").contains(flag)) text.fail("pbc must be three of T and F");
      if (flag == 't' || flag == '1') continue;
      if (cell.open_axis >= 0) text.fail("pbc is open along more than one axis: only crystals and slabs are supported");
      cell.open_axis = axis;
    }
  }
  // ASE gives a slab no extent along its open axis unless it is told to.
  if (const int open = cell.open_axis; open >= 0 && norm(cell.edges[open]) == 0) {
    const Vec3d normal = cross(cell.edges[(open + 1) % 3], cell.edges[(open + 2) % 3]);
    cell.edges[open] = std::pow(max(dot(normal, normal), 1e-300), -0.25) * normal;
  }
  detail::check_cell(text, cell);
  return cell;
}

/// The columns that matter, by their numbers in a TableReader. There may be several charges.
enum AtomColumn : std::uint8_t { position_column = 0, species_column = 3, molecule_column, charge_column };

struct Properties {
  std::vector<TableReader::Column> columns = {
      {"the position"}, {"the position"}, {"the position"}, {"species"}, {"mol"}};
  int width = 0;
};

Properties parse_properties(const TextFile& text, const Header& header) {
  constexpr int max_width = TextFile::max_line_bytes / 2;
  const Words parts = value_of(text, header, "properties", ":");
  Properties properties;
  auto& [columns, width] = properties;
  for (std::size_t i = 0; i < parts.size(); i += 3) {
    int count = 0;
    if (i + 2 >= parts.size() || !detail::parse(parts[i + 2], count) || count < 1)
      text.fail("Properties must be a list of name:type:count");
    if (count > max_width - width) text.fail("Properties has more columns than a line can hold");
    const auto is = [&](int size, std::initializer_list<std::string_view> names) {
      return count == size && std::ranges::count(names, parts[i]) > 0;
    };
    for (int axis = 0; axis < 3 && is(3, {"pos", "positions"}); ++axis)
      columns[position_column + axis].place = width + axis;
    if (is(1, {"species"})) columns[species_column].place = width;
    if (is(1, {"mol", "molecule", "mol_id", "mol-id"})) columns[molecule_column].place = width;
    if (is(1, {"charge", "charges", "initial_charges", "q"})) columns.push_back({"the charge", width});
    width += count;
  }
  if (columns[position_column].place < 0) text.fail("Properties has no pos:R:3");
  if (columns.size() == charge_column) text.fail("Properties has no charge, charges or initial_charges");
  return properties;
}

}  // namespace

ewald::System detail::read_extended_xyz(TextFile text) {
  constexpr int max_title_lines = 100;
  Words words;
  double stated = -1;
  while (stated < 0 && text.line() < max_title_lines && text.next_words(words)) {
    if (words.size() != 1 || !parse(words[0], stated) || stated != std::trunc(stated)) stated = -1;
  }
  if (stated < 0) text.fail_at(1, "the file does not start with the number of atoms, as extended XYZ does");
  if (stated > ewald::max_atoms) text.fail("the file has more than the limit of 2^28 atoms");
  const auto count = static_cast<std::int64_t>(stated);
  if (!text.next_words(words)) text.fail("the file is cut off");
  const Header header = parse_header(text.row());
  ewald::System system{parse_cell(text, header)};
  const auto [columns, width] = parse_properties(text, header);

  TableReader table(std::move(text), width, columns);
  while (std::ssize(system.charges) < count) {
    if (!table.next())
      table.fail(fmt::format("the file is cut off after {} of {} atoms", system.charges.size(), count));
    system.positions.push_back(table.vector(position_column));
    system.charges.push_back(table.number(charge_column));
    for (int other = charge_column + 1; other < std::ssize(columns); ++other) {
      if (table.number(other) != system.charges.back())
        table.fail("the charge columns differ: keep the one that is meant");
    }
    if (table.has(species_column)) system.species.emplace_back(table.text(species_column));
    if (table.has(molecule_column)) system.molecules.push_back(table.integer(molecule_column, INT32_MIN, INT32_MAX));
  }
  table.require_end(fmt::format("the file goes on after its {} atoms: it must hold one frame", count));
  return system;
}

void write_solution(const std::filesystem::path& file, const ewald::System& system, const ewald::Solution& solution) {
  const ewald::Cell& cell = system.cell;
  std::vector<double> lattice;
  for (const Vec3d& edge : cell.edges) lattice.insert(lattice.end(), {edge.x, edge.y, edge.z});
  const auto flag = [&](int axis) { return axis == cell.open_axis ? 'F' : 'T'; };
  const bool has_molecules = !system.molecules.empty();

  detail::OutputFile out(file);
  out.print(FMT_COMPILE("{}\nLattice=\"{}\" Properties=species:S:1:pos:R:3:charge:R:1{}:forces:R:3:potential:R:1 "
                        "energy={} virial=\"{}\" pbc=\"{} {} {}\"\n"),
            system.charges.size(), fmt::format("{}", fmt::join(lattice, " ")), has_molecules ? ":mol:I:1" : "",
            solution.energies.total(), fmt::format("{}", fmt::join(solution.energies.virial, " ")), flag(0), flag(1),
            flag(2));
  for (std::size_t i = 0; i < system.charges.size(); ++i) {
    const Vec3d x = system.positions[i];
    const Vec3d force = solution.forces.at(i);
    out.print(FMT_COMPILE("{} {} {} {} {}"), system.species.empty() ? "X" : system.species[i].c_str(), x.x, x.y, x.z,
              system.charges[i]);
    if (has_molecules) out.print(FMT_COMPILE(" {}"), system.molecules[i]);
    out.print(FMT_COMPILE(" {} {} {} {}\n"), force.x, force.y, force.z, solution.potentials.at(i));
  }
  detail::save(out);
}

}  // namespace lorentz::io
