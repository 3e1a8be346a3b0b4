#pragma once

#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lorentz::cli {

using Json = nlohmann::ordered_json;

/// A command's outcome, gathered both as text and as JSON.
struct Report {
  Json json = Json::object();
  std::string text;

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void print(bool as_json) const {
    fmt::print("{}", as_json ? json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' : text);
  }
};

}  // namespace lorentz::cli
