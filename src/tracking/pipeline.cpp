#include "lorentz/tracking/pipeline.hpp"

#include <chrono>
#include <optional>
#include <utility>
#include <variant>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/transfer.hpp"

namespace lorentz::tracking {
namespace {

using namespace lorentz::detail;

enum class Stage : std::uint8_t { upload, clusters, sorting, seeding, finding, ambiguities, fit, download };

/// What the caller brings beside the measurements.
struct Own {
  std::optional<Span<const Seed>> seeds{};
  std::optional<Span<const Candidate>> candidates{};

  Own() = default;
  explicit Own(const Span<const Seed>& given) : seeds(given) {}
  explicit Own(const Span<const Candidate>& given) : candidates(given) {}
};

}  // namespace

struct Pipeline::State {
  Detector detector;
  PipelineOptions options;
  Workspace workspace;
  StageSeconds* seconds = nullptr;
  std::array<std::string, stage_names.size()> regions{};

  std::variant<std::monostate, Span<const Cell>, Span<const Measurement>> input{};
  Own own{};
  std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> in_flight{nullptr,
                                                                           [](std::atomic<int>* count) { --*count; }};
  Download<Track> tracks{};
  Download<TrackHit> hits{};
  Download<Parameters> states{};
  Download<int> source_of_cell{};
  Extent measurements{};

  /// Runs one stage in its profiling region, and times it if asked to.
  template <class Work>
  auto stage(const ExecutionSpace& space, Stage which, const Work& work) {
    const auto index = static_cast<std::size_t>(which);
    const Kokkos::Profiling::ScopedRegion region(regions[index]);
    if (seconds == nullptr) return work();
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    space.fence("lorentz::tracking::time_stage");
    (*seconds)[index] += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
  }

  Clusters measure(const ExecutionSpace& space) {
    return stage(space, Stage::clusters, [&] {
      return clusterize(space, detector, std::get<Span<const Cell>>(input), workspace, options.clusters);
    });
  }

  /// One round of seeding and finding.
  template <class MakeSeeds>
  List<Candidate> follow(const ExecutionSpace& space, const Hits& event, const List<Candidate>& known,
                         const MakeSeeds& make_seeds) {
    const auto seeded = stage(space, Stage::seeding, [&] {
      const List<Seed> seeds = make_seeds();
      return std::pair(seeds, estimate_seed_states(space, detector, event, seeds, workspace, options.finding.mass));
    });
    return stage(space, Stage::finding, [&] {
      return find_tracks(space, detector, event, seeded.first, seeded.second, workspace, options.finding, known);
    });
  }

  /// The candidates to fit.
  List<Candidate> find(const ExecutionSpace& space, const Hits& event) {
    if (own.candidates) return adopt_candidates(space, event, *own.candidates, workspace);
    List<Candidate> found;
    if (own.seeds) {
      found = follow(space, event, found, [&] { return adopt_seeds(space, event, *own.seeds, workspace); });
    } else {
      for (const SeedOptions& pass : options.passes)
        found = follow(space, event, found, [&] { return find_seeds(space, detector, event, workspace, pass, found); });
    }
    return stage(space, Stage::ambiguities, [&] {
      return resolve_ambiguities(space, found, event.points.capacity(), workspace, options.ambiguity);
    });
  }

  void enqueue(const ExecutionSpace& space) {
    const auto* given = std::get_if<Span<const Measurement>>(&input);
    const Clusters clusters = given != nullptr ? Clusters{} : measure(space);
    const Hits event = stage(space, Stage::sorting, [&] {
      const auto unsorted =
          given != nullptr ? List<const Measurement>(*given) : List<const Measurement>(clusters.measurements);
      return form_spacepoints(space, detector, sort_measurements(space, detector, unsorted, workspace), workspace);
    });
    const List<Candidate> resolved = find(space, event);
    const FittedTracks fitted =
        stage(space, Stage::fit, [&] { return fit_tracks(space, detector, event, resolved, workspace, options.fit); });
    measurements = stage(space, Stage::download, [&] {
      tracks = download(space, "lorentz::tracking::download_tracks", fitted.tracks, workspace);
      hits = download(space, "lorentz::tracking::download_hits", fitted.hits, workspace);
      states = download(space, "lorentz::tracking::download_states", fitted.states, workspace);
      source_of_cell = download(space, "lorentz::tracking::download_labels",
                                options.cluster_labels ? List<int>(clusters.source_of_cell) : List<int>(), workspace);
      return event.points.extent;
    });
  }

  void begin(const ExecutionSpace& space) {
    try {
      workspace.begin(space, [&] { enqueue(space); });
    } catch (...) {
      input = {};
      in_flight.reset();
      space.fence("lorentz::tracking::abandon");
      throw;
    }
  }

  void require_idle() const {
    if (input.index() != 0) throw std::logic_error("Pipeline::submit: wait for the last event first");
  }

  template <class T>
  void submit(const ExecutionSpace& space, const Span<const T>& event, const Own& lists = {}) {
    require_idle();
    input = event;
    own = lists;
    in_flight.reset(detector.events_in_flight_.get());
    workspace.set_sharers((*in_flight)++);
    begin(space);
  }

  template <class T>
  void submit(const ExecutionSpace& space, std::span<const T> event, const Own& lists = {}) {
    require_idle();
    require(event.size() <= max_event_size, "an event may have 16,777,215 cells or measurements at most");
    submit(space,
           stage(space, Stage::upload, [&] { return upload(space, "lorentz::tracking::input", event, workspace); }),
           lists);
  }

  template <class T>
  void submit_own(const ExecutionSpace& space, std::span<const Measurement> event, std::span<const T> lists) {
    require_idle();
    require(lists.size() <= max_candidates, "an event may have 2,097,152 seeds or lists of hits at most");
    submit(space, event, Own(upload(space, "lorentz::tracking::own_lists", lists, workspace)));
  }
};

Pipeline::Pipeline(const ExecutionSpace& space, Detector detector, PipelineOptions options)
    : state_(std::make_unique<State>(State{std::move(detector), std::move(options), Workspace(space)})) {
  require(!state_->options.passes.empty(), "a pipeline needs one seeding pass at least");
  for (std::size_t i = 0; i < stage_names.size(); ++i)
    state_->regions[i] = std::string("lorentz::tracking::") + stage_names[i];
}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

void Pipeline::submit(const ExecutionSpace& space, std::span<const Cell> cells) { state_->submit(space, cells); }
void Pipeline::submit(const ExecutionSpace& space, const Span<const Cell>& cells) { state_->submit(space, cells); }

void Pipeline::submit(const ExecutionSpace& space, std::span<const Measurement> measurements) {
  state_->submit(space, measurements);
}

void Pipeline::submit(const ExecutionSpace& space, const Span<const Measurement>& measurements) {
  state_->submit(space, measurements);
}

void Pipeline::submit(const ExecutionSpace& space, std::span<const Measurement> measurements,
                      std::span<const Seed> seeds) {
  state_->submit_own(space, measurements, seeds);
}

void Pipeline::submit(const ExecutionSpace& space, std::span<const Measurement> measurements,
                      std::span<const Candidate> candidates) {
  state_->submit_own(space, measurements, candidates);
}

Result Pipeline::wait(const ExecutionSpace& space) {
  State& state = *state_;
  // Taken out first, so that an event that is refused leaves the pipeline ready for the next.
  auto input = std::exchange(state.input, {});
  const auto in_flight = std::move(state.in_flight);
  if (input.index() == 0) throw std::logic_error("Pipeline::wait: no event was submitted");
  while (!state.workspace.settle(space)) {
    state.input = input;
    state.begin(space);
    state.input = {};
  }
  const Workspace& workspace = state.workspace;
  return {state.tracks.span(workspace), state.hits.span(workspace), state.states.span(workspace),
          state.source_of_cell.span(workspace), workspace.size(state.measurements)};
}

void Pipeline::time_stages(StageSeconds* seconds) { state_->seconds = seconds; }

std::size_t Pipeline::bytes() const { return state_->workspace.bytes(); }

}  // namespace lorentz::tracking
