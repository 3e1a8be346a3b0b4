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

TEST(Structure, TakesOnlyTheHeadersOwnKeys) {
  for (const char* header : {R"("Lattice"="4 0 0 0 5 0 0 0 6" "pbc"="T T F")",
                             R"(lattice=fcc Lattice=[ [4, 0, 0], [0, 5, 0], [0, 0, 6] ] pbc=[T, T, F] PBC=yes)",
                             R"(Lattice={4 0 0 0 5 0 0 0 6} lattice="1 0 0 0 1 0 0 0 1" pbc='T T F')",
                             R"(Ann's [draft Lattice="4 0 0 0 5 0 0 0 6" pbc="T T F" note="a \"b\" pbc=[T,T,T]")"}) {
    const Cell cell = read("a.xyz", std::string("0\nProperties=pos:R:3:q:R:1 ") + header).cell;
    EXPECT_EQ(cell.open_axis, 2) << header;
    EXPECT_EQ(cell.volume(), 120) << header;
  }
}

TEST(Structure, KeepsPqrResiduesWholeWhereColumnsTouch) {
  const System system = read("a.pqr", R"(CRYST1 10 20 30 90 90 90
ATOM   3001 OW   SOLA1000    1.000    2.000    3.000  -0.85   1.52
ATOM   3002 HW1  SOLA1000    2.000    2.000    3.000   0.42   0.00
ATOM   3003 MW   SOLA1000    2.000    3.000    3.000   0.00   0.00
ATOM      4  OH2TIP3     1       1.000   4.000   3.000 -0.8340 1.7682
ATOM      5  H1 TIP3     1       2.000   4.000   3.000  0.4170 0.2245
ATOM      6 C210POPCB1001    1.000    5.000    3.000  -0.15   2.09
ATOM      7 CA  POPCB1001    2.000    5.000    3.000   0.15   2.09
ATOM      8  CA   CA     2       1.000   6.000   3.000  2.0000 1.3670
ATOM      9 Na+  Na+     3       1.000   7.000   3.000  1.0000 1.8680
ATOM     10 FE   HEM     4       1.000   8.000   3.000  0.2400 1.3000 FE
)");
  EXPECT_EQ(system.molecules, (std::vector{0, 0, 0, 1, 1, 2, 2, 3, 4, 5}));
  EXPECT_THAT(system.species, testing::ElementsAre("O", "H", "X", "O", "H", "C", "C", "Ca", "Na", "Fe"));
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
  const std::string atom = "\nATOM 1 N ALA 1 1.0 2.0 3.0 1.0 1.8\n";
  for (const char* mark : {"ENDMDL", "MODEL 2", "END"}) {
    const std::string first = "MODEL 1" + atom + mark;
    EXPECT_THAT([&] { read("a.pqr", first + atom); }, refuses("a.pqr:4: a second model"));
  }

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
