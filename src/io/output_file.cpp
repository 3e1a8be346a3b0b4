#include "io/output_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace lorentz::io::detail {

OutputFile::OutputFile(std::filesystem::path file)
    : file_(std::move(file)), draft_(fmt::format("{}.{}.part", file_.string(), getpid())) {}

OutputFile::~OutputFile() {
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void OutputFile::finish_row(std::span<const float> values) {
  for (const float value : values) print(FMT_COMPILE(",{}"), value);
  text_.push_back('\n');
}

void OutputFile::write() {
  if (file_.has_parent_path()) std::filesystem::create_directories(file_.parent_path());
  std::ofstream stream(draft_, std::ios::binary);
  stream.write(text_.data(), static_cast<std::streamsize>(text_.size()));
  stream.close();
  if (!stream) throw std::system_error(errno, std::generic_category(), file_.string() + ": cannot be written");
}

void OutputFile::publish() { std::filesystem::rename(draft_, file_); }

}  // namespace lorentz::io::detail
