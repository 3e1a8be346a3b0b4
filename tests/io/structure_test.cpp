#include "lorentz/io/structure.hpp"

#include "support/ewald.hpp"

namespace lorentz::test {
namespace {

System read(const std::string& name, const std::string& text) {
  const TemporaryFolder folder;
  return io::read_structure(write_text(folder / name, text));
}

void expect_the_pair(const System& system) {
  EXPECT_EQ(system.charges, (std::vector{1.0, -0.5}));
  EXPECT_EQ(rms(system.positions, {{1, 2, 3}, {-4, -105, 6}}), 0);
  EXPECT_EQ(system.species, (std::vector<std::string>{"N", "O"}));
  EXPECT_NEAR(norm(system.cell.edges[1] - Vec3d{0, 20, 0}), 0, 1e-12);
  EXPECT_NEAR(system.cell.volume(), 6000, 1e-9);
}

TEST(Structure, ReadsExtendedXyzAndPqrAsTheyAreWritten) {
  expect_the_pair(read("a.xyz",
                       "2\nLattice=\"10 0 0 0 20 0 0 0 30\" Properties=species:S:1:pos:R:3:initial_charges:R:1 pbc=\"T "
                       "T T\"\nN 1 2 3 1\nO -4 -105 6 -0.5\n"));
  expect_the_pair(read("a.xyz",
                       "A title\r\n 2 \r\nnote=\"a=b c\" PROPERTIES=charge:R:1:forces:R:3:Pos:R:3:species:S:1 lattice "
                       "= [[10,0,0], [0,20,0], [0,0,30]]\r\n"
                       "+1.0\t0 0 0 1 2 3 N\r\n\r\n-5D-1 0 0 0 -4 -105 6 O"));
  const System pqr = read("A.PQR",
                          "REMARK x\nCRYST1   10.000   20.000   30.000  90.00  90.00  90.00 P 1\n"
                          "ATOM      1  N   ALA A   1       1.000   2.000   3.000  1.0000 1.8240\n"
                          "HETATM10002  OW  HOH     2      -4.000-105.000   6.000 -0.5000 1.7683  O\nEND\n");
  expect_the_pair(pqr);
  EXPECT_EQ(pqr.molecules, (std::vector{0, 1}));
  const Cell cell = read("a.pqr", "CRYST1 10 20 30 70 80 60\n").cell;
  EXPECT_NEAR(dot(cell.edges[1], cell.edges[2]), 600 * std::cos(70 * std::numbers::pi / 180), 1e-9);
  EXPECT_NEAR(dot(cell.edges[0], cell.edges[1]), 100, 1e-9);
  EXPECT_EQ(read("a.xyz", "0\nLattice=\"1 0 0 0 1 0 0 0 0\" Properties=pos:R:3:q:R:1 pbc=\"T T F\"\n").cell.open_axis,
            2);
}

TEST(Structure, NamesFileLineAndCause) {
  const std::string head = "1\nLattice=\"1 0 0 0 1 0 0 0 1\" Properties=pos:R:3:charge:R:1";
  const auto xyz = [](const std::string& text) { return [text] { read("a.xyz", text); }; };
  EXPECT_THAT(xyz(head + "\n"), refuses("a.xyz:2: the file is cut off after 0 of 1 atoms"));
  EXPECT_THAT(xyz(head + "\n0 0 0\n"), refuses("a.xyz:3: the row has 3 fields where it needs 4"));
  EXPECT_THAT(xyz(head + "\n0 nan 0 1\n"), refuses("a.xyz:3: the position 'nan' is not finite"));
  EXPECT_THAT(xyz(head + "\n0 0 0 1\n" + head), refuses("a.xyz:4: the file goes on"));
  EXPECT_THAT(xyz(head + ":initial_charges:R:1\n0 0 0 1 0\n"), refuses("a.xyz:3: the charge columns differ"));
  EXPECT_THAT(xyz(head + " pbc=\"F F T\"\n"), refuses("a.xyz:2: pbc is open"));
  EXPECT_THAT(xyz("1\nwater\nO 0 0 0\n"), refuses("a.xyz:2: the line has no lattice="));
  EXPECT_THAT(xyz("1\nLattice=\"1 0 0 2 0 0 0 0 1\"\n"), refuses("a.xyz:2: the cell is singular"));
  EXPECT_THAT([] { read("a.pqr", "ATOM 1 N ALA 1 1.0 2.0 3.0 1.0 1.8\n"); }, refuses("no CRYST1"));
  EXPECT_THAT([] { read("a.pqr", "ATOM 1 N ALA A 1 1.0 2.0 3.0 1.0"); }, refuses("a.pqr:1: the line is cut off"));

  const TemporaryFolder folder;
  EXPECT_EQ(io::read_pairs(write_text(folder / "p", "i,j\n# note\n0,1\r\n\n2 0\n"), 3),
            (std::vector<Pair>{{0, 1}, {2, 0}}));
  for (const char* text :
       {"0 1\n2, 0", "0\t1 # a bond\n% a note\n2 0#another\n", ",i,j\n0,0,1.0\n1,2,0\n", "0;1,0\r2;0"})
    EXPECT_EQ(io::read_pairs(write_text(folder / "q", text), 3), (std::vector<Pair>{{0, 1}, {2, 0}})) << text;
  EXPECT_THAT([&] { io::read_pairs(folder / "p", 2); }, refuses("p:5: the index '2' is outside 0 to 1"));
}

}  // namespace
}  // namespace lorentz::test
