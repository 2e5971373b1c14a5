#include "measure/timed_run.hpp"

#include "run/preflight.hpp"
#include "support/json.hpp"
#include "support/stopwatch.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clocks, trusted, round_trip, launch_gap)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ceilings, copy, read, write, flops, launch_seconds, cache_bytes,
                                   cache_read, are_cached, clocks, missing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification, max_error, launches, unwritten, drift)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Selection, choice, origin, way, wrong_ways)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excess, is_arithmetic, footprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SecondLook, excess, rate, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, control, treatment, clock, distrusts_events, verification,
                                   selection, control_way, resources, look, wrong, control_resources)

struct TimedRun::InWorker {
  explicit InWorker(const RunOptions& options)
      : device(find_device(options.device, false)),
        prober(device, options.setup, options.sampling.kernel_dir) {}

  Device device;
  Prober prober;
  std::optional<Sampler> sampler;
};

namespace {

// Samples by two clocks do not mix, so the later clock's replace the earlier one's.
Measurement pooled(const Measurement& earlier, Measurement later) {
  if (earlier.clock != later.clock) return later;
  later.control.insert(later.control.end(), earlier.control.begin(), earlier.control.end());
  later.treatment.insert(later.treatment.end(), earlier.treatment.begin(), earlier.treatment.end());
  if (!later.look) later.look = earlier.look;
  return later;
}

}  // namespace

TimedRun::TimedRun(RunOptions options, const std::vector<Entry>& entries)
    : options_(std::move(options)),
      entries_(entries),
      conditions_{.device = options_.setup.device, .cold = options_.cold},
      outcomes_(entries.size()),
      supervisor_(options_.limits,
                  [this](const Message& request, const Worker::Listener&) { return serve(request); }) {}

Message TimedRun::serve(const Message& request) {
  if (!in_worker_) in_worker_ = std::make_shared<InWorker>(options_);
  InWorker& worker = *in_worker_;
  if (request.contains("preflight")) {
    Programs programs(worker.device, options_.sampling.kernel_dir);
    require_launchable(entries_, programs);
    return {};
  }
  conditions_.ceilings = request.at("ceilings").get<Ceilings>();
  if (request.contains("ceiling")) return worker.prober.measure(request.at("ceiling"), conditions_.ceilings);
  if (!worker.sampler) worker.sampler.emplace(worker.device, worker.prober, conditions_, options_.sampling);
  return worker.sampler->measure(entries_.at(request.at("entry")), request.at("count"));
}

void TimedRun::start() {
  const Stopwatch spent;
  supervisor_.prepare({{"preflight", true}});
  Ceilings& ceilings = conditions_.ceilings;
  for (const Ceiling ceiling : kCeilings) {
    try {
      if (ceiling != Ceiling::launch && options_.ceiling_seconds &&
          spent.seconds() > *options_.ceiling_seconds)
        throw Unsupported("there was no time for it");
      ceilings = supervisor_.ask({{"ceiling", ceiling}, {"ceilings", ceilings}}).get<Ceilings>();
    } catch (const Unsupported& reason) {
      ceilings.missing[ceiling] = reason.what();
    } catch (const Failure& failure) {
      ceilings.missing[ceiling] = failure.what();
    }
  }
  if (options_.cold && ceilings.missing.contains(Ceiling::read))
    throw Refusal("--cache=cold needs the read probe, which cannot run: " +
                  ceilings.missing.at(Ceiling::read));
}

const Outcome& TimedRun::measure(const Entry& entry, std::size_t count) {
  const std::size_t index = &entry - entries_.data();
  Outcome& outcome = outcomes_.at(index);
  if (outcome.stop) return outcome;
  const Message request{{"entry", index}, {"count", count}, {"ceilings", conditions_.ceilings}};
  outcome.stop = supervisor_.attempt(entry.name().text(), entry.cases(), request, [&](const Message& answer) {
    const auto measured = answer.get<Measurement>();
    if (!measured.wrong.empty()) {
      outcome.wrong_row = make_row(entry, measured, conditions_);
      throw Failure(measured.wrong);
    }
    outcome.pooled = make_row(entry, pooled(outcome.pooled.measured, measured), conditions_);
    outcome.repetitions.push_back(make_row(entry, measured, conditions_));
  });
  return outcome;
}

}  // namespace clwhy
