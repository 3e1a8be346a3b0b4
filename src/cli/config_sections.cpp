#include <algorithm>

#include "lorentz/core/error.hpp"

#include "cli/config.hpp"

namespace lorentz::cli {
namespace {

using namespace tracking;

// Each struct's options by name. field(name, value) reads or writes one.

void each(ClusterOptions& o, auto field) {
  field("analog_error", o.analog_error);
  field("digital_error", o.digital_error);
  field("irregular_error", o.irregular_error);
}

void each(SeedOptions& o, auto field) {
  field("seeder", o.seeder);
  field("min_pt", o.min_pt);
  field("max_d0", o.max_d0);
  field("max_z0", o.max_z0);
  field("max_pitch", o.max_pitch);
  field("max_chi2", o.max_chi2);
  field("min_known_hits", o.min_known_hits);
  field("skipped_layers", o.skipped_layers);
  field("min_score", o.min_score);
  field("mass", o.mass);
}

void each(FindOptions& o, auto field) {
  field("finder", o.finder);
  field("max_chi2", o.max_chi2);
  field("max_holes", o.max_holes);
  field("max_holes_in_a_row", o.max_holes_in_a_row);
  field("max_branches", o.max_branches);
  field("branch_margin", o.branch_margin);
  field("hole_penalty", o.hole_penalty);
  field("min_hits", o.min_hits);
  field("min_score", o.min_score);
  field("mass", o.mass);
}

void each(AmbiguityOptions& o, auto field) {
  field("min_hits", o.min_hits);
  field("max_shared_hits", o.max_shared_hits);
}

void each(FitOptions& o, auto field) {
  field("outlier_chi2", o.outlier_chi2);
  field("max_outliers", o.max_outliers);
  field("mass", o.mass);
}

void each(PipelineOptions& o, auto field) {
  field("clusters", o.clusters);
  field("passes", o.passes);
  field("finding", o.finding);
  field("ambiguity", o.ambiguity);
  field("fit", o.fit);
}

std::vector<std::string> names_of(Seeder /*any*/) { return {"triplet", "gbts"}; }
std::vector<std::string> names_of(Finder /*any*/) { return {"ckf", "progressive"}; }

template <class T>
Json written(T& value) {
  Json json;
  if constexpr (std::is_enum_v<T>) {
    json = names_of(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_arithmetic_v<T>) {
    json = Json::parse(fmt::format("{}", value));  // a float's own shortest digits
  } else if constexpr (std::ranges::range<T>) {
    for (auto& item : value) json.push_back(written(item));
  } else {
    each(value, [&](const char* name, auto& member) { json[name] = written(member); });
  }
  return json;
}

template <class T>
void read(const Json& json, T& value, const std::string& key) {
  const auto expect = [&](bool condition, const std::string& what) {
    if (!condition) throw InputError(fmt::format("--config: '{}' must be {}", key, what));
  };
  if constexpr (std::is_enum_v<T>) {
    const std::vector<std::string> names = names_of(value);
    const auto name = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
    expect(name != names.end(), names[0] + " or " + names[1]);
    value = static_cast<T>(name - names.begin());
  } else if constexpr (std::is_arithmetic_v<T>) {
    const double number = json.is_number() ? json.get<double>() : NAN;
    expect(std::fabs(number) <= 1e9 && (std::is_floating_point_v<T> || number == std::trunc(number)),
           std::is_floating_point_v<T> ? "a number within 1e9" : "a whole number within 1e9");
    value = static_cast<T>(number);
  } else if constexpr (std::ranges::range<T>) {
    if constexpr (!std::is_array_v<T>) value.assign(clamp<std::size_t>(json.size(), 1, 100), {});
    expect(json.is_array() && json.size() == std::size(value),
           std::is_array_v<T> ? "a list of three" : "a list of 1 to 100");
    for (std::size_t i = 0; i < json.size(); ++i) read(json[i], value[i], fmt::format("{}[{}]", key, i));
  } else {
    expect(json.is_object(), "an object");
    std::vector<std::string> known;
    each(value, [&](const char* name, auto& member) {
      known.emplace_back(name);
      if (json.contains(name)) read(json[name], member, key + '.' + name);
    });
    for (const auto& item : json.items()) {
      if (std::ranges::count(known, item.key()) == 0) refuse_key(item.key(), known, key + '.');
    }
  }
}

}  // namespace

Json sections_of(PipelineOptions options) { return written(options); }

void apply_sections(const Json& config, PipelineOptions& options) {
  each(options, [&](const char* name, auto& section) {
    if (config.contains(name)) read(config[name], section, name);
  });
}

}  // namespace lorentz::cli
