#include "draft/signs.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "experiment/cases.hpp"
#include "run/programs.hpp"
#include "run/verify.hpp"
#include "run/worker.hpp"

namespace clwhy {
namespace {

constexpr double kLongestLaunchSeconds = 10;

std::size_t nans_from(const Experiment& experiment, Programs& programs) {
  const std::vector<Entry> entries = describe_experiment(at_check_values(experiment), {}, nullptr, false);
  const Case& variant = entries.front().subject();
  Workspace workspace(programs.device(), variant.problem);
  const std::unique_ptr<Execution> execution = start_kernels(variant, variant.launches, workspace, programs);
  verify(variant, *execution, workspace);
  std::size_t nans = 0;
  for (const Buffer& buffer : variant.problem->buffers) {
    if (buffer.role != Role::output) continue;
    std::vector<std::byte> bytes(buffer.bytes());
    execution->storage(buffer.name).read(0, bytes);
    const Padding padding = execution->padding(buffer.name);
    for (std::size_t i = 0; i < buffer.count; ++i) {
      const bool is_nan = std::visit([](auto value) { return std::isnan(static_cast<double>(value)); },
                                     element_at(bytes, i, buffer.element));
      if (is_nan && !padding.covers(i * buffer.element_bytes())) ++nans;
    }
  }
  return nans;
}

bool may_be_signed_floats(const Inspected& parameter) {
  const bool points_to_floats =
      parameter.declared.is_pointer() && parameter.lanes && !is_integer(parameter.lanes->type);
  return parameter.loads && !parameter.declared.is_local &&
         (points_to_floats || parameter.declared.is_image());
}

// From all inputs positive, gives each its negative values back unless they add NaNs.
std::vector<std::size_t> positive_inputs(Signature signature,
                                         const std::function<std::size_t(const Signature&)>& nans_of) {
  if (nans_of(signature) == 0) return {};
  for (Inspected& parameter : signature.parameters)
    parameter.needs_positive = may_be_signed_floats(parameter);
  const std::size_t unavoidable = nans_of(signature);
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < signature.parameters.size(); ++position) {
    bool& needs_positive = signature.parameters[position].needs_positive;
    if (!needs_positive) continue;
    needs_positive = false;
    if (nans_of(signature) <= unavoidable) continue;
    needs_positive = true;
    positions.push_back(position);
  }
  return positions;
}

}  // namespace

void find_positive_inputs(Signature& signature, const std::function<Experiment(const Signature&)>& draft_of,
                          const std::string& wanted_device, watchdog::Limits limits) {
  if (std::ranges::none_of(signature.parameters, may_be_signed_floats)) return;
  limits.launch_seconds = std::min(limits.launch_seconds, kLongestLaunchSeconds);
  const auto try_them = [&](const Message&, const Worker::Listener&) {
    const watchdog::Deadline deadline(watchdog::Scope::whole_case);
    const Device device(find_device(wanted_device, false));
    Programs programs(device, {});
    return Message(
        positive_inputs(signature, [&](const Signature& one) { return nans_from(draft_of(one), programs); }));
  };
  try {
    for (const std::size_t position : Worker(limits, try_them).ask({}).get<std::vector<std::size_t>>())
      signature.parameters.at(position).needs_positive = true;
  } catch (const std::runtime_error&) {
    return;  // the draft's sizes are guesses, and its first run will name the trouble
  }
}

}  // namespace clwhy
