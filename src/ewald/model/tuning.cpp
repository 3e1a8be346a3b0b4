#include "ewald/model/tuning.hpp"

#include <cmath>
#include <string>

#include "lorentz/core/error.hpp"

#include "ewald/model/spectrum.hpp"

namespace lorentz::ewald::detail {
namespace {

// The tolerance's shares. They leave room for systems that are less random than the estimates assume.
constexpr double splitting_share = 0.5;
constexpr double mesh_share = 0.6;

/// Where an increasing function of x first exceeds 0, approached from below, on a logarithmic scale.
template <class Function>
double largest_below_zero(double low, double high, const Function& function) {
  for (int i = 0; i < 16; ++i) {
    const double middle = std::sqrt(low * high);
    (function(middle) > 0 ? high : low) = middle;
  }
  return low;
}

/// About the force between unit charges at their mean distance, which a tolerance is relative to.
double force_scale(const Splitting& splitting, double density) {
  return std::pow(density, (splitting.power() + 1) / 3.0);
}

struct Notched {
  double error, notch;
};

/// Sums the aliases of each mode over an octant of wave vectors.
class ErrorModel {
 public:
  explicit ErrorModel(const Splitting& splitting) {
    const double reach =
        splitting.kernel() == Kernel::prolate ? splitting.sharpness() / splitting.cutoff() : 11 * splitting.sharpness();
    step_ = reach / points;
    // Each plane across one axis is summed at once, in rings.
    for (int i = 0; i < points; ++i) {
      for (int j = 0; j < points; ++j) {
        const double across = (j + 0.5) * step_;
        const double value = splitting.spectrum(std::hypot((i + 0.5) * step_, across));
        const double weight = 2 * across * square(step_) / square(two_pi);
        planes_[i].linear += weight * value;
        planes_[i].squared += weight * square(value);
        planes_[i].squared_across += weight * square(value * across);
      }
    }
  }

  /// The squared force error for charges with a mean square of 1, with the notch that makes it least.
  [[nodiscard]] Notched least_error(double spacing, int order, const Load& load) const {
    Notched best{error(spacing, order, 0, load), 0};
    for (int i = 0; i < 8 && order >= 5; ++i) {
      const double notch = 1 / square(two_pi - 0.2 * i);
      if (const double value = error(spacing, order, notch, load); value < best.error) best = {value, notch};
    }
    return best;
  }

 private:
  /// That with random partners, and that of an atom with itself.
  [[nodiscard]] double error(double spacing, int order, double notch, const Load& load) const {
    double pair = 0;
    double self = 0;
    for (int m = 1; m <= 3; ++m) {
      const double period = m * two_pi / spacing;
      double ripple = 0;
      for (int i = 0; i < points; ++i) {
        const double k = (i + 0.5) * step_;
        const Plane& plane = planes_[i];
        for (const int sign : {-1, 1}) {
          // A wave beyond the grid's is lost altogether.
          const double ratio = 2 * k * spacing < two_pi ? alias_ratio(k * spacing, sign * m, order, notch)
                               : m == 1 && sign < 0     ? 1
                                                        : 0;
          pair +=
              3 * square(ratio) * (plane.squared * (square(k) + square(k + sign * period)) + 2 * plane.squared_across);
          ripple += ratio * plane.linear;
        }
      }
      self += 1.5 * square(period * ripple);
    }
    return load.density * pair + (load.kurtosis + 1) * self;  // the 1 is for a close partner
  }

  static constexpr int points = 64;
  struct Plane {
    double linear = 0, squared = 0, squared_across = 0;
  };
  std::array<Plane, points> planes_{};
  double step_;
};

}  // namespace

double fft_size(double least) {
  if (!(least <= max_grid_edge)) return least;
  for (int size = 2 * static_cast<int>(std::ceil(least / 2));; size += 2) {
    int rest = size;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

Splitting choose_splitting(const Options& options) {
  const Kernel kernel =
      options.kernel.value_or(options.real_space && !options.parameters ? Kernel::prolate : Kernel::erfc);
  const double cutoff = options.cutoff;
  if (options.parameters) return {kernel, options.parameters->sharpness, cutoff};
  require(cutoff > 0 && std::isfinite(cutoff), "the cutoff must be a positive length");

  // The worst case is a lone pair at the cutoff: the force that it loses there, over the whole force.
  const bool prolate = kernel == Kernel::prolate;
  const double unit = prolate ? 1 : 1 / cutoff;
  const double sharpness = largest_below_zero(prolate ? 2 : unit, prolate ? 39 : 7 * unit, [&](double trial) {
    const Splitting splitting(kernel, trial, cutoff);
    const double lost = splitting.short_range(cutoff).force_per_distance * std::pow(cutoff, splitting.power() + 2);
    return splitting_share * options.tolerance - std::fabs(lost) / splitting.power();
  });
  return {kernel, sharpness, cutoff};
}

Cell mesh_cell(const Cell& cell, const Options& options) {
  const int axis = cell.open_axis;
  if (axis < 0) return cell;
  require(options.kernel != Kernel::dispersion, "dispersion is not supported in a slab");
  // The images' field falls as exp(-2 pi gap / wavelength) for each wave in the plane.
  const double wavelength = max(norm(cell.edges[(axis + 1) % 3]), norm(cell.edges[(axis + 2) % 3]));
  const double gap = max(wavelength * std::log(100 / options.tolerance) / two_pi, options.cutoff);
  Cell padded = cell;
  padded.edges[axis] = (cell.height(axis) + gap) * normalized(cell.reciprocal(axis));
  return padded;
}

Parameters choose_mesh(const Splitting& splitting, const Cell& cell, double tolerance, const Load& load, bool on_host) {
  const ErrorModel model(splitting);
  double skew = 1;
  for (int axis = 0; axis < 3; ++axis) skew = max(skew, norm(cell.edges[axis]) / cell.height(axis));
  const double allowed = mesh_share * tolerance * force_scale(splitting, load.density) / skew;

  Parameters best;
  double least_cost = INFINITY;
  for (int order = 4; order <= max_order; ++order) {
    const double spacing = largest_below_zero(1e-3 * splitting.cutoff(), splitting.cutoff(), [&](double trial) {
      return model.least_error(trial, order, load).error - square(allowed);
    });
    std::array<double, 3> sizes{};
    for (int axis = 0; axis < 3; ++axis) sizes[axis] = fft_size(max(norm(cell.edges[axis]) / spacing, order + 1.0));
    const double points = sizes[0] * sizes[1] * sizes[2];
    // In units of one grid point's transforms. A CPU does a row of a window at once.
    const double cost = points + load.atoms * (on_host ? square(order) / 12.0 : std::pow(order, 3) / 38);
    if (points > max_grid_points || max(sizes[0], max(sizes[1], sizes[2])) > max_grid_edge || cost >= least_cost)
      continue;
    least_cost = cost;
    best = {splitting.sharpness(),
            {static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])},
            order,
            true,
            model.least_error(spacing, order, load).notch};
  }
  require(std::isfinite(least_cost),
          "the tolerance needs a grid of over 2^28 points, or 16,384 on a side: use a longer cutoff");
  return best;
}

double rounding_error(const Splitting& splitting, const Cell& cell, const Parameters& parameters, const Load& load,
                      double epsilon, double quantum) {
  const double self = splitting.long_range(0).energy;
  // An atom's own potential is rounded, and differenced over a grid spacing.
  const double own = 2 * epsilon * self * parameters.grid[0] / norm(cell.edges[0]);
  // Each point of a window is rounded, which gives every atom a small random charge.
  const double random_charge = quantum * std::sqrt(std::pow(parameters.order, 3) / 12);
  const double field = 3 * std::sqrt(load.density) * std::pow(self, 1 - 0.5 / splitting.power());
  return std::sqrt(load.kurtosis) * std::hypot(own, random_charge * field) / force_scale(splitting, load.density);
}

double choose_notch(const Splitting& splitting, double spacing, int order, const Load& load) {
  return ErrorModel(splitting).least_error(spacing, order, load).notch;
}

void validate(const Parameters& parameters) {
  require(parameters.notch == 0 ||
              (parameters.notch > 0 && parameters.notch <= 0.05 && parameters.least_squares && parameters.order >= 5),
          "a notch must be from 0 to 0.05, and needs the least-squares influence function and order 5 or more");
  require(parameters.order >= min_order && parameters.order <= max_order, "the B-spline order must be from 3 to 8");
  double points = 1;
  for (const int size : parameters.grid) {
    if (size <= parameters.order) {
      throw InputError("a grid side of " + std::to_string(size) + " is too small for order " +
                       std::to_string(parameters.order) + ": it must be larger than the order");
    }
    points *= size;
    require(points <= max_grid_points && size <= max_grid_edge,
            "the grid is too large: the limits are 2^28 points and 16,384 on a side");
  }
}

}  // namespace lorentz::ewald::detail
