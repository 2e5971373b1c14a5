#include "gauge/curves.hpp"

#include <algorithm>
#include <bit>

namespace clwhy {
namespace {

struct Source {
  const char* fixture;
  const char* variant;
  const char* axis;
  Curve Curves::*curve;
  double unit = 1;
};

const std::array kSources{
    Source{"Latency", "global", "kib", &Curves::dense, kKiB},
    Source{"Latency", "sparse", "nodes", &Curves::sparse},
    Source{"Latency", "pairs", "apart", &Curves::pairs},
    Source{"Latency", "local", "kib", &Curves::local, kKiB},
    Source{"Latency", "constant", "kib", &Curves::constant, kKiB},
    Source{"Latency", "fma", "items", &Curves::chains},
    Source{"HaloDivergence", "branch_in_runs", "together", &Curves::runs},
    Source{"BankConflict", "read", "stride", &Curves::strides},
    Source{"Ceiling", "read", "kib", &Curves::reads, kKiB},
};

const Source* source_of(const Entry& entry) {
  const Name& name = entry.name();
  if (entry.comparison() != nullptr || name.params().size() != 1) return nullptr;
  const Param& param = name.params().front();
  const auto* source = std::ranges::find_if(kSources, [&](const Source& one) {
    return name.fixture() == one.fixture && name.variant() == one.variant && param.key == one.axis;
  });
  if (source == kSources.end()) return nullptr;
  // The powers of two, and one odd stride to tell banks from any other cost of a long one.
  const auto stride = static_cast<std::size_t>(param.number.value_or(0));
  return source->curve != &Curves::strides || std::has_single_bit(stride) || stride == 33 ? source : nullptr;
}

}  // namespace

std::vector<Entry> curve_entries(const Setup& setup) {
  std::vector<Entry> entries = describe_fixtures(setup);
  std::erase_if(entries, [](const Entry& entry) { return source_of(entry) == nullptr; });
  return entries;
}

std::vector<Entry> width_entries(const Setup& setup) {
  std::vector<Entry> entries = curve_entries(setup);
  std::erase_if(entries, [](const Entry& entry) {
    return source_of(entry)->curve != &Curves::runs && source_of(entry)->curve != &Curves::strides;
  });
  return entries;
}

Curves curves_of(const TimedRun& run, const Setup& setup) {
  Curves curves{.readers = setup.gpu_kernels ? 1 : static_cast<double>(setup.device.compute_units)};
  for (const Entry& entry : run.entries()) {
    const Source* source = source_of(entry);
    const Outcome& outcome = run.outcome(entry);
    if (source == nullptr || outcome.stop || outcome.repetitions.empty()) continue;
    const double nanoseconds = 1e9 * std::ranges::min(outcome.pooled.measured.treatment);
    const double place = entry.name().params().front().number.value_or(0) * source->unit;
    (curves.*source->curve)[place] =
        source->curve == &Curves::reads
            ? useful_bytes(entry.subject()) / nanoseconds
            : nanoseconds / std::max(entry.subject().problem->dependent_steps, 1.0);
  }
  return curves;
}

bool has_all_curves(const TimedRun& run, const Setup& setup) {
  if (setup.quick || setup.group || run.conditions().cold || setup.gpu_kernels == setup.device.is_cpu)
    return false;
  const auto count =
      std::ranges::count_if(run.entries(), [](const Entry& entry) { return source_of(entry) != nullptr; });
  return count > 0 && count == std::ssize(curve_entries(setup));
}

}  // namespace clwhy
