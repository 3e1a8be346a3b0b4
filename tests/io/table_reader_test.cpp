#include "io/table_reader.hpp"

#include <zlib.h>

#include "support/common.hpp"

namespace lorentz::test {
namespace {

using Rows = std::vector<std::pair<std::int64_t, float>>;

Rows read(const std::string& text) {
  const TemporaryFolder folder;
  io::detail::TableReader table(write_text(folder / "t.csv", text), {"hit_id", "x"});
  Rows rows;
  while (table.next()) rows.emplace_back(table.integer(0), table.real(1));
  return rows;
}

std::string gzipped(const std::string& text) {
  const TemporaryFolder folder;
  gzFile file = gzopen((folder / "t.gz").c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  return read_text(folder / "t.gz");
}

TEST(TableReader, ReadsFilesAsPeopleSaveThem) {
  for (const std::string& text : std::vector<std::string>{
           "hit_id,x\n7,1.5\n8,-0.002\n",
           gzipped("hit_id,x\n7,1.5\n8,-0.002\n"),
           "\xEF\xBB\xBFhit_id,x\r\n7,1.5\r\n8,-0.002",
           "hit_id,x\r7,1.5\r8,-0.002\r",
           "Hits of run 5\n\nX;Hit ID\n1,5;7\n;\n-0,002;8\n",
           "# comment\nHIT_ID\tx\n7.0\t+1.5\n\n# more\n8\t-2.0D-3\n",
           "# hit_id   x\n  7   1.5\n  8  -2e-3\n",
           ",note, hit_id , x,\n0,\"a, b\", 7 ,\"1.5\",\n1,,8,-.002,\n",
       }) {
    EXPECT_EQ(read(text), (Rows{{7, 1.5F}, {8, -0.002F}})) << text;
  }
  EXPECT_EQ(read("hit_id,x\n774632811083595777,0\n").at(0).first, 774632811083595777);
}

TEST(TableReader, NamesFileLineAndCause) {
  const std::string whole = gzipped("hit_id,x\n7,1.5\n8,2.5\n");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "t.csv:1: the file is empty"},
           {"title\nhit_id,y\n1,2\n", "t.csv:2: no header names the columns x"},
           {"hit_id,x,X\n", "t.csv:1: the column x is there twice"},
           {"hit_id,x\n1,2\n3", "t.csv:3: the row has 1 fields where the header has 2: the file is cut off"},
           {"hit_id,x\n1,2\n3,", "t.csv:3: x '' is missing: the file is cut off"},
           {"hit_id,x\n1,2,5\n", "t.csv:2: the row has 3 fields"},
           {"hit_id,x\n1,nan\n", "t.csv:2: x 'nan' is not finite"},
           {"hit_id,x\n1,1e99\n", "t.csv:2: x '1e99' is not finite"},
           {"hit_id,x\n\n1,2mm\n", "t.csv:3: x '2mm' is not a number"},
           {"hit_id,x\n1.5,2\n", "t.csv:2: hit_id '1.5' is not a whole number"},
           {"hit_id;x\n1.000;2\n", "t.csv:2: hit_id '1.000' is ambiguous"},
           {"hit_id,x\n7.7e17,2\n", "too large to be exact"},
           {whole.substr(0, whole.size() - 6), "cut off or damaged"},
       }) {
    const std::string& file = text;
    EXPECT_THAT([&] { read(file); }, refuses(message));
  }
}

TEST(TableReader, ReadsNumbersOfEveryLengthAsTheStandardLibraryDoes) {
  const TemporaryFolder folder;
  Random random(19, 0);
  const auto digits = [&](int count) {
    std::string text;
    while (std::ssize(text) < count) text += static_cast<char>('0' + random.below(10));
    return text;
  };
  std::vector<std::pair<std::string, std::string>> rows;
  std::string text = "whole,real\n";
  while (rows.size() < 5000) {
    const std::string sign = random.chance(0.5) ? "-" : "";
    rows.emplace_back(
        sign + digits(1 + random.below(18)),
        sign + digits(1 + random.below(12)) + '.' + digits(random.below(12)) + (random.chance(0.1) ? "e-3" : ""));
    text.append(rows.back().first).append(",").append(rows.back().second).append(random.chance(0.1) ? "\r\n" : "\n");
  }
  io::detail::TableReader table(write_text(folder / "t.csv", text), {"whole", "real"});
  for (const auto& [whole, real] : rows) {
    ASSERT_TRUE(table.next());
    ASSERT_EQ(table.integer(0), std::stoll(whole));
    ASSERT_EQ(table.number(1), std::stod(real));
  }
  EXPECT_EQ(table.line(), 5001);
  EXPECT_FALSE(table.next());
}

}  // namespace
}  // namespace lorentz::test
