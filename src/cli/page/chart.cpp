#include "cli/page/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace lorentz::cli {
namespace {

/// The plot's place in an image of 360 by 240.
constexpr double plot_left = 52, plot_right = 348, plot_top = 10, plot_bottom = 200;

double share_of(const Scale& scale, double value) {
  value = std::clamp(value, scale.low, scale.high);
  return scale.logarithmic ? std::log(value / scale.low) / std::log(scale.high / scale.low)
                           : (value - scale.low) / (scale.high - scale.low);
}

/// Round values: 1, 2 or 5 times a power of ten, or multiples of one such.
std::vector<double> ticks_of(const Scale& scale) {
  std::vector<double> round;
  for (int power = -9; power < 19; ++power) {
    for (const int digit : {1, 2, 5}) round.push_back(digit * std::pow(10.0, power));
  }
  std::vector<double> ticks;
  if (scale.logarithmic) {
    std::ranges::copy_if(round, std::back_inserter(ticks), [&](double x) { return x >= scale.low && x <= scale.high; });
    return ticks;
  }
  const double step = *std::ranges::lower_bound(round, (scale.high - scale.low) / 6);
  for (auto k = static_cast<int>(std::ceil(scale.low / step)); k * step <= scale.high; ++k) ticks.push_back(k * step);
  return ticks;
}

std::string text_at(double x, double y, const char* anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escaped(text));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").contains(c);
    result += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

std::string svg_figure(std::string_view title, std::string_view view_box, std::string_view contents) {
  return fmt::format(R"(<figure><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" viewBox="{1}">{2}</svg>)"
                     "</figure>\n",
                     escaped(title), view_box, contents);
}

std::string Chart::figure() const {
  const auto across = [&](double value) { return std::lerp(plot_left, plot_right, share_of(x, value)); };
  const auto up = [&](double value) { return std::lerp(plot_bottom, plot_top, share_of(y, value)); };
  std::string grid;
  std::string marks = text_at((plot_left + plot_right) / 2, 234, "middle", x.label) +
                      R"html(<g transform="rotate(-90)">)html" +
                      text_at(-(plot_top + plot_bottom) / 2, 12, "middle", y.label) + "</g>";
  for (const double tick : ticks_of(x)) {
    grid += fmt::format("M{:.1f} {}V{}", across(tick), plot_top, plot_bottom);
    marks += text_at(across(tick), plot_bottom + 15, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : ticks_of(y)) {
    grid += fmt::format("M{} {:.1f}H{}", plot_left, up(tick), plot_right);
    marks += text_at(plot_left - 5, up(tick) + 4, "end", fmt::format("{:g}", tick));
  }
  std::string line;
  for (const Point& p : curve) line += fmt::format("{:.1f},{:.1f} ", across(p.x), up(p.y));
  for (const Point& p : points) {
    marks += fmt::format(R"(<g class="data"><title>{:.3g}: {:.4g}</title><path d="M{:.1f} {:.1f}V{:.1f}"/>)"
                         R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/></g>)",
                         p.x, p.y, across(p.x), up(p.y - p.below), up(p.y + p.above), across(p.x), up(p.y));
  }
  return svg_figure(title, "0 0 360 240",
                    fmt::format(R"(<path class="grid" d="{}"/><polyline points="{}"/>{})", grid, line, marks));
}

std::string bar_figure(std::string_view title, const std::vector<std::pair<std::string, double>>& bars) {
  double longest = 1e-300;
  for (const auto& [name, value] : bars) longest = std::max(longest, value);
  std::string marks;
  int y = 4;
  for (const auto& [name, value] : bars) {
    const double length = 210 * value / longest;
    marks += text_at(94, y + 12, "end", name) + text_at(104 + length, y + 12, "start", fmt::format("{:.3g}", value)) +
             fmt::format(R"(<rect class="data" x="100" y="{}" width="{:.1f}" height="16"/>)", y, length);
    y += 22;
  }
  return svg_figure(title, fmt::format("0 0 360 {}", y), marks);
}

}  // namespace lorentz::cli
