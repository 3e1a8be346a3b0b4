#include <algorithm>

#include "lorentz/core/error.hpp"

#include "io/detector/formats.hpp"
#include "io/text_file.hpp"

namespace lorentz::io {
namespace {

using namespace detail;
using tracking::Module;

/// Whether another module of the same layer lies face to face with this one, at a small angle.
bool has_stereo_partner(const tracking::Layout& layout, std::size_t index) {
  constexpr std::size_t nearby = 2;  // partners are numbered together
  const Module& module = layout.modules[index];
  for (std::size_t i = index - min(index, nearby); i < min(index + nearby + 1, layout.modules.size()); ++i) {
    const Module& other = layout.modules[i];
    const float angle = std::fabs(dot(other.axis_v, module.axis_u));
    if (norm(other.centre - module.centre) < 0.2F * module.half_v && angle > 2e-3F && angle < 0.2F) return true;
  }
  return false;
}

/// The Open Data Detector's: pixels within 200 mm of the beam, strips on stereo pairs, and short strips elsewhere.
void assume_pitches(tracking::Layout& layout, std::size_t index) {
  Module& module = layout.modules[index];
  const bool pixels = transverse(module.centre) < 200;
  const bool strips = !pixels && (module.fan != 0 || has_stereo_partner(layout, index));
  module.pitch_u = pixels ? 0.05F : strips ? 0.1F : 0.08F;
  module.pitch_v = pixels ? 0.05F : strips ? 2 * module.half_v : 0.5F;
}

/// That of the LHC's trackers, with supports and services; each side of a stereo pair has half of a layer's.
float assumed_material(const Module& module) {
  return module.has_pixels() ? 0.015F : module.has_strips() ? 0.012F : 0.02F;
}

/// `states_material` says whether the modules have theirs already.
DetectorFile complete(DetectorFile detector, const DetectorExtras& extras, const DetrayVolumes& volumes,
                      bool states_material, const std::string& source) {
  tracking::Layout& layout = detector.layout;
  for (std::size_t i = detector.readouts.size(); i < layout.modules.size(); ++i)
    detector.readouts.push_back({geometry_id_of(layout.names.at(i))});
  if (!extras.digitization.empty()) read_digitization(extras.digitization, detector);
  if (!extras.conditions.empty()) read_conditions(extras.conditions, detector);
  if (!states_material) recognise_challenge(layout);
  for (std::size_t i = 0; i < layout.modules.size(); ++i) {
    Module& module = layout.modules[i];
    if (module.pitch_u == 0 || module.pitch_v == 0) {
      if (!extras.digitization.empty())
        throw InputError(extras.digitization.string() + ": no entry is for " + describe(layout.names[i]));
      if (!extras.assume_pitches)
        throw InputError(source + ": " + describe(layout.names[i]) + " has no pitch: give the digitization file too");
      assume_pitches(layout, i);
    }
    if (const char* defect = tracking::defect_of(module))
      throw InputError(source + ": " + describe(layout.names[i]) + ' ' + defect);
    module.material = !extras.material.empty() ? 0 : states_material ? module.material : assumed_material(module);
  }
  for (const Path& file : extras.material) read_material(file, volumes, detector);

  const tracking::BeamPipe typical = tracking::typical_beam_pipe(layout.modules);
  const auto is_pipe = [&](const tracking::Wall& wall) {
    return !wall.is_disc && 0.6F * wall.position < typical.radius;
  };
  layout.beam_pipe = std::ranges::any_of(layout.walls, is_pipe) ? tracking::BeamPipe{} : typical;
  return detector;
}

}  // namespace

DetectorFile read_detector(const Path& file, const DetectorExtras& extras) {
  const std::string head = TextFile::head(file);
  DetrayVolumes volumes;
  const bool is_json = detail::is_json(head);
  const bool is_acts = head.contains("bound_param0");
  DetectorFile detector = is_json   ? read_detray_geometry(file, volumes)
                          : is_acts ? read_acts_detector(file)
                                    : read_trackml_detector(file);
  return complete(std::move(detector), extras, volumes, !is_json && !is_acts, file.string());
}

DetectorFile complete_detector(tracking::Layout layout, const DetectorExtras& extras) {
  return complete({std::move(layout), {}}, extras, {}, true, "the detector");
}

}  // namespace lorentz::io
