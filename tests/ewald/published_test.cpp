// Against the published values of NIST, ScaFaCoS, helPME and GROMACS, where their files are at hand.

#include "lorentz/ewald/evaluate.hpp"
#include "lorentz/io/structure.hpp"

#include "ewald/device_system.hpp"
#include "io/text_file.hpp"
#include "io/words.hpp"
#include "support/ewald.hpp"

namespace lorentz::test {
namespace {

class Published : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(folder)) GTEST_SKIP() << "no " << folder;
  }

  /// Each line's numbers, from a word on, after some lines.
  static std::vector<std::vector<double>> numbers(const Path& file, int skipped_lines, std::size_t first_word) {
    io::detail::TextFile text(file);
    std::vector<std::vector<double>> rows;
    for (std::vector<std::string_view> words; text.next_line();) {
      io::detail::split_words(text.row(), words);
      if (text.line() <= skipped_lines) continue;
      rows.emplace_back();
      for (std::size_t i = first_word; i < words.size(); ++i) rows.back().push_back(text.number("value", words[i]));
    }
    return rows;
  }

  Path folder = data_folder() / "ewald";
  ExecutionSpace space;
};

TEST_F(Published, NistTerms) {
  const auto table = numbers(folder / "nist/energies.tsv", 1, 2);
  int row = 0;
  for (const std::string name :
       {"cubic1", "cubic2", "cubic3", "cubic4", "triclinic1", "monoclinic2", "triclinic3", "monoclinic4"}) {
    const std::vector<double>& terms = table.at(row++);
    System system = io::read_structure(folder / "nist" / (name + ".xyz"));
    system.exclusions = pairs_within_molecules(system);
    const Options options{
        .parameters = Parameters{terms[0], {64, 64, 64}, 8}, .real_space = true, .coulomb_constant = 167100.95};
    const Energies found = evaluate<double>(space, system, options).energies;
    EXPECT_NEAR(found.real / terms[1], 1, 1e-5) << name;
    EXPECT_NEAR(found.self / terms[3], 1, 1e-5) << name;
    EXPECT_NEAR(found.excluded / terms[4], 1, 1e-5) << name;
    EXPECT_NEAR(found.reciprocal / terms[6], 1, 1e-5) << name;
  }
}

TEST_F(Published, ScafacosFieldsAndPotentials) {
  for (const char* name : {"cloud_wall_300.xyz", "triclinic_cloud_wall_300_2.xyz", "slab2d_cloud_wall_300.xyz",
                           "dna_water_15543.xyz.gz"}) {
    const System system = io::read_structure(folder / "scafacos" / name);
    const Solution found = evaluate<double>(
        space, system,
        {.cutoff = suitable_cutoff(system, 1e-7), .tolerance = 1e-7, .real_space = true, .coulomb_constant = 1});
    std::vector<Vec3d> forces;
    double squares = 0;
    double errors = 0;
    for (const auto& row : numbers(folder / "scafacos" / name, 2, 6)) {
      errors += square(found.potentials[forces.size()] - row[0]);
      squares += square(row[0]);
      forces.push_back(system.charges[forces.size()] * Vec3d{row[1], row[2], row[3]});
    }
    EXPECT_LT(rms(found.forces, forces), 1e-7 * rms(forces)) << name;
    EXPECT_LT(std::sqrt(errors / squares), 1e-7) << name;
  }
}

/// The numbers of one key of a JSON file, however they are nested.
std::vector<double> json_numbers(const std::string& text, const std::string& key) {
  const std::size_t start = text.find(':', text.find('"' + key + '"')) + 1;
  std::vector<std::string_view> words;
  io::detail::split_words(std::string_view(text).substr(start, text.find('"', start) - start), words, " \n,[]}");
  std::vector<double> values(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) EXPECT_TRUE(io::detail::parse(words[i], values[i]));
  return values;
}

TEST_F(Published, HelpmesGridsEnergyForcesAndVirial) {
  const std::string text = read_text(folder / "helpme-two-waters.json");
  const auto vectors = [&](const char* key) {
    const std::vector<double> flat = json_numbers(text, key);
    std::vector<Vec3d> result(flat.size() / 3);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = {flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]};
    return result;
  };
  System system{cube(20), vectors("coords"), json_numbers(text, "charges")};
  // helPME moves atoms back by a millionth of the cell.
  for (Vec3d& position : system.positions) position = position - Vec3d{2e-5, 2e-5, 2e-5};
  const ewald::detail::DeviceSystem<double> device(space, system);
  Plan<double> plan(space, system.cell, {.parameters = Parameters{0.3, {8, 7, 6}, 4}, .coulomb_constant = 332.0716});
  const auto expect_grid = [&](const char* key, double unit, double precision) {
    const std::vector<double> found = to_host(space, List<double>(plan.grid()));
    const std::vector<double> expected = json_numbers(text, key);
    for (int i = 0; i < 8 * 7 * 6; ++i)
      ASSERT_NEAR(unit * found[i], expected.at((i % 6 * 7 + i / 6 % 7) * 8 + i / 42), precision) << key << i;
  };
  plan.set_atoms(device.atoms());
  plan.spread(space);
  expect_grid("charge_grid_zyx", 1, 1e-9);
  plan.transform_forward(space);
  const Energies energies = plan.solve(space, true);
  plan.transform_backward(space);
  expect_grid("potential_grid_zyx", 332.0716, 1e-7);
  plan.gather(space, device.outputs());
  EXPECT_NEAR(energies.reciprocal, json_numbers(text, "energy")[0], 1e-8);
  EXPECT_LT(rms(device.host_forces(space), vectors("forces")), 1e-7);
  // helPME takes each Nyquist index with one sign, which changes its xz and yz on this coarse grid.
  const std::vector<double> virial = json_numbers(text, "virial_xx_xy_yy_xz_yz_zz");
  for (const auto& [ours, theirs] : {std::pair{0, 0}, {1, 1}, {4, 2}, {8, 5}}) {
    EXPECT_NEAR(energies.virial[ours], virial[theirs], 1e-7) << ours;
  }
}

TEST_F(Published, GromacsReciprocalForces) {
  System system{cube(4.96000004)};
  std::vector<Vec3d> expected;
  for (const auto& row : numbers(folder / "gromacs/w12k-reciprocal-forces.txt.gz", 1, 0)) {
    system.positions.push_back({row[0], row[1], row[2]});
    system.charges.push_back(row[3]);
    expected.push_back({row[4], row[5], row[6]});
  }
  const Options options{
      .cutoff = 1, .parameters = Parameters{3.12341327, {42, 42, 42}, 4}, .coulomb_constant = coulomb_kj_mol_nm};
  EXPECT_LT(rms(evaluate<float>(space, system, options).forces, expected), 2e-4 * rms(expected));
  EXPECT_LT(rms(evaluate<double>(space, system, options).forces, expected), 2e-4 * rms(expected));
}

}  // namespace
}  // namespace lorentz::test
