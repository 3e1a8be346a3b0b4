#pragma once

#include <cstring>
#include <string_view>

#include "lorentz/core/error.hpp"

namespace lorentz::io::detail {

/// Takes little-endian values from the front of a binary file's content.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take_bytes(std::size_t count, std::size_t size) {
    require(count <= rest_.size() / size, "the file is cut off");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T take() {
    T value;
    std::memcpy(static_cast<void*>(&value), take_bytes(1, sizeof value).data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace lorentz::io::detail
