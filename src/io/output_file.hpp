#pragma once

#include <filesystem>
#include <span>

#include <fmt/compile.h>
#include <fmt/format.h>

namespace lorentz::io::detail {

/// Text that appears under its name whole or not at all.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path file);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  template <class Format, class... Arguments>
  void print(const Format& format, const Arguments&... arguments) {
    fmt::format_to(fmt::appender(text_), format, arguments...);
  }

  /// Adds numbers to the row, each after a comma and with as many digits as tell it from its neighbours, and ends it.
  void finish_row(std::span<const float> values);

  /// Writes the text beside the final name, making the folder if need be.
  void write();

  /// Gives the written text its final name. Files that belong together are all written before any is published.
  void publish();

 private:
  std::filesystem::path file_, draft_;
  fmt::memory_buffer text_;
};

template <class... Files>
void save(Files&... files) {
  (files.write(), ...);
  (files.publish(), ...);
}

}  // namespace lorentz::io::detail
