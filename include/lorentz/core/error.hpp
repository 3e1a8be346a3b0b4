#pragma once

#include <stdexcept>

namespace lorentz {

/// Input or options that Lorentz cannot use. The message names the cause: file, line, value or limit.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an InputError unless the condition holds.
inline void require(bool condition, const char* message) {
  if (!condition) throw InputError(message);
}

}  // namespace lorentz
