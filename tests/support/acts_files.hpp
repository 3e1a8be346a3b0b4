#pragma once

// A detector of three modules in ACTS's files: pixels, strips along x, and an annulus.

#include "lorentz/io/detector.hpp"

#include "support/common.hpp"

namespace lorentz::test {

inline const std::string pixel_id = "576460889742377216";      // volume 8, layer 2, sensitive 1
inline const std::string strip_id = "936748928651493888";      // 13, 3, 2
inline const std::string annulus_id = "18014398646920938240";  // 250, 2, 3

inline const std::string acts_detector_csv =
    "geometry_id,volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv,bounds_type,"
    "bound_param0,bound_param1,bound_param2,bound_param3,bound_param4,bound_param5,bound_param6,module_t\n"
    "1,5,2,0,0,0,0,1,0,0,0,1,0,1,19,3000,3.14,0,-1,-1,-1,-1\n" +
    pixel_id + ",8,2,1,30,0,5,0,1,0,0,0,1,6,-8,-30,8,40,-1,-1,-1,0.15\n" + strip_id +
    ",13,3,2,300,0,0,0,0,1,0,1,0,6,-50,-20,50,20,-1,-1,-1,0.25\n" + annulus_id +
    ",250,2,3,0,0,1000,1,0,0,0,1,0,11,400,500,0.1,0.3,0,0,0,0.3\n";

inline std::string hierarchy_map(const std::string& entries) {
  return R"({"acts-geometry-hierarchy-map": {"format-version": 0}, "entries": [)" + entries + "]}";
}

inline const std::string acts_digitization = hierarchy_map(R"(
  {"volume": 8, "value": {"smearing": [{"index": 0, "stddev": 1}]}},
  {"volume": 8, "layer": 2, "value": {"smearing": [{"index": 5, "stddev": 25}], "geometric": {
    "variances": [{"index": 1, "rms": [0.02, 0.01]}], "segmentation": {"binningdata": [
    {"bins": 200, "min": -10, "max": 10, "value": "binX"}, {"bins": 800, "min": -40, "max": 40, "value": "binY"}]}}}},
  {"volume": 13, "value": {"geometric": {"digital": true, "segmentation": {"binningdata": [
    {"bins": 400, "min": -20, "max": 20, "value": "AxisY"}]}}}},
  {"volume": 250, "value": {"geometric": {"segmentation": {"binningdata": [
    {"bins": 1, "min": 400, "max": 500, "value": "binR"}, {"bins": 1000, "min": 0.1, "max": 0.3, "value": "binPhi"}]}}}})");

inline io::DetectorFile acts_detector(const TemporaryFolder& folder, io::DetectorExtras extras = {}) {
  if (extras.digitization.empty()) extras.digitization = write_text(folder / "digitization.json", acts_digitization);
  return io::read_detector(write_text(folder / "detectors.csv", acts_detector_csv), extras);
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// The middle of a channel.
inline Vec3 place_of(const tracking::Module& m, int channel0, int channel1) {
  return m.to_global((static_cast<float>(channel0) + 0.5F) * m.pitch_u - m.grid_half_u() + m.shift_u,
                     (static_cast<float>(channel1) + 0.5F) * m.pitch_v - m.grid_half_v() + m.shift_v);
}

}  // namespace lorentz::test
