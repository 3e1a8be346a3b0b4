// The manual's commands and links. Its C++ is in the tests of the plain interface and of MPI.

#include <regex>

#include "support/program.hpp"

namespace lorentz::test {
namespace {

std::vector<Path> pages() {
  std::vector<Path> all = {project_folder() / "README.md"};
  for (const auto& file : std::filesystem::directory_iterator(project_folder() / "docs")) {
    if (file.path().extension() == ".md") all.push_back(file);
  }
  return all;
}

std::vector<std::string> lines_of(const Path& page) {
  std::vector<std::string> lines;
  std::istringstream text(read_text(page));
  for (std::string line; std::getline(text, line);) {
    if (!lines.empty() && lines.back().ends_with('\\')) {
      lines.back().pop_back();
      lines.back() += line;
    } else {
      lines.push_back(line);
    }
  }
  return lines;
}

/// Small stand-ins for the files that the commands name. traccc's are there only with the public data.
void lay_out(const TemporaryFolder& folder) {
  ASSERT_EQ(run_lorentz(folder, "simulate --pileup 5 --out events").status, 0);
  write_text(folder / "water.xyz",
             "3\nLattice=\"4 0 0 0 4 0 0 0 4\" Properties=pos:R:3:charge:R:1:mol:I:1\n"
             "0 0 0 -0.8 0\n0.8 0.6 0 0.4 0\n-0.8 0.6 0 0.4 0\n");
  const std::string traccc = "'" + std::filesystem::absolute(data_folder() / "traccc").string() + "'";
  ASSERT_EQ(
      run_in(folder,
             "for file in hits cells; do cp events/*-$file.csv event000021000-$file.csv; done && "
             "ln -s . data && cp events/detectors.csv . && gzip -k detectors.csv && ln -s " +
                 traccc +
                 " traccc && "
                 "ln -s traccc/digitization.json traccc/conditions.json traccc/solenoid.cvf . && "
                 "ln -s traccc/geometry.json.gz geometry.json && ln -s traccc/material_modules.json.gz material.json")
          .status,
      0);
}

TEST(Manual, CommandsRun) {
  const std::regex command(
      R"((?:mpirun -n (\d+) )?lorentz ((?:track|convert|simulate|align|ewald|bench|info)\b[^#]*))");
  const char* launcher = std::getenv("LORENTZ_MPIEXEC");
  int count = 0;
  for (const Path& page : pages()) {
    const TemporaryFolder folder;
    bool in_shell = false;
    for (const std::string& line : lines_of(page)) {
      in_shell = line.starts_with("```") ? line == "```sh" : in_shell;
      std::smatch parts;
      if (!in_shell || !std::regex_search(line, parts, command)) continue;
      if (!exists(folder / "events")) lay_out(folder);
      if (line.contains("traccc") && !exists(folder / "traccc")) continue;
      const Outcome outcome = run_lorentz(
          folder, parts[2], parts[1].matched && launcher != nullptr ? launcher + (' ' + parts[1].str()) : "");
      EXPECT_EQ(outcome.status, 0) << page << ": " << line << '\n' << outcome.err;
      ++count;
    }
  }
  EXPECT_GT(count, 15);
}

TEST(Manual, LinksLeadSomewhere) {
  const std::regex link(R"(\]\(([^)#]*)#?([^)]*)\))");
  const auto anchor_of = [](const std::string& heading) {
    std::string anchor;
    for (const unsigned char c : heading.substr(heading.find(' ') + 1)) {
      if (std::isalnum(c) != 0 || c == ' ' || c == '-') anchor += c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    }
    return anchor;
  };
  for (const Path& page : pages()) {
    const std::string text = read_text(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const Path target = found->length(1) > 0 ? page.parent_path() / found->str(1) : page;
      const auto is_meant = [&](const std::string& line) {
        return line.starts_with('#') && anchor_of(line) == found->str(2);
      };
      EXPECT_TRUE(exists(target) && (found->length(2) == 0 || std::ranges::any_of(lines_of(target), is_meant)))
          << page << ": " << found->str();
    }
  }
}

}  // namespace
}  // namespace lorentz::test
