#include "harness/session.hpp"

#include <algorithm>

#include "harness/capacity.hpp"
#include "harness/control.hpp"
#include "harness/error.hpp"
#include "harness/search.hpp"
#include "harness/timer.hpp"
#include "harness/verify.hpp"

namespace clwhy {

std::exception_ptr classify_exception() {
  try {
    throw;
  } catch (const Refusal&) {
    throw;
  } catch (const Unsupported&) {
    return std::current_exception();
  } catch (const cl::Error& error) {
    if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY) {
      return std::make_exception_ptr(Unsupported("out of memory: " + describe(error)));
    }
    return std::make_exception_ptr(Failure(describe(error)));
  } catch (const std::bad_alloc&) {
    return std::make_exception_ptr(Unsupported("the host is out of memory"));
  } catch (const std::exception& error) {
    return std::make_exception_ptr(Failure(error.what()));
  }
}

Session::Session(const Device& device, SessionOptions options)
    : device_(device),
      options_(std::move(options)),
      programs_(device, options_.kernel_dir),
      tuning_(options_.tuning_file, device.info) {}

std::vector<Ready> Session::start(const std::vector<const Case*>& cases) {
  for (const Case* variant : cases) {
    if (!variant->skip.empty()) throw Unsupported(variant->skip);
    if (const std::exception_ptr stopped = records_[variant->name].stopped) std::rethrow_exception(stopped);
  }
  if (const auto reason = lack_of_memory(cases, device_.info)) throw Unsupported(*reason);
  std::erase_if(held_,
                [&](const auto& held) { return std::ranges::count(cases, held.first, &Case::problem) == 0; });

  std::vector<Ready> ready;
  for (const Case* variant : cases) {
    Record& record = records_[variant->name];
    try {
      ready.push_back(start_one(*variant, record));
    } catch (const Unsupported&) {
      record.stopped = std::current_exception();
      throw;
    } catch (...) {
      held_.erase(variant->problem);  // a wrong kernel may have damaged the inputs
      record.stopped = classify_exception();
      std::rethrow_exception(record.stopped);
    }
  }
  return ready;
}

Ready Session::start_one(const Case& variant, Record& record) {
  std::shared_ptr<Workspace>& workspace = held_[variant.problem];
  if (!workspace) workspace = std::make_shared<Workspace>(device_, variant.problem);
  if (!record.max_error) learn_from_control(*workspace, programs_);
  if (variant.tunable.launches && !record.choice) choose(variant, *workspace, record);
  Ready ready{workspace, bind(variant, record.choice, *workspace)};
  if (!record.max_error) {
    record.max_error = verify(variant, *ready.execution, *workspace);
    record.resources = ready.execution->resources();
  }
  return ready;
}

std::unique_ptr<Execution> Session::bind(const Case& variant, const std::optional<Choice>& choice,
                                         Workspace& workspace) {
  if (variant.peer.start) return variant.peer.start(workspace);
  return start_kernels(variant, choice ? variant.tunable.launches(*choice) : variant.launches, workspace,
                       programs_);
}

void Session::choose(const Case& variant, Workspace& workspace, Record& record) {
  const bool is_asked = options_.tune && variant.tunable.search != Search::always;
  if (const std::optional<Choice> saved = tuning_.find(variant); saved && !is_asked) {
    record.choice = saved;
    record.choice_origin = "from the tuning file";
    return;
  }
  const bool searches = is_asked || variant.tunable.search != Search::on_request;
  if (searches && !device_.info.is_simulator) {
    record.choice_origin = "tuned in this run";
    record.choice = search(variant.tunable, options_.tune_seconds,
                           [&](const Choice& choice) { return try_choice(variant, choice, workspace); });
    if (is_asked && record.choice) tuning_.save(variant.name, *record.choice);
  }
  if (!record.choice) {
    record.choice = default_choice(variant.tunable);
    record.choice_origin = "defaults";
  }
}

std::optional<double> Session::try_choice(const Case& variant, const Choice& choice, Workspace& workspace) {
  constexpr double kSamplingSeconds = 0.02;
  constexpr double kPatientSeconds = 0.1;  // three samples often pick the wrong winner on a shared CPU
  try {
    const std::unique_ptr<Execution> execution = bind(variant, choice, workspace);
    verify(variant, *execution, workspace);
    Series series({Timer(*execution, Clock::events)});
    while (series.size() < 3 || series.wall_seconds() < kSamplingSeconds) series.extend();
    while (series.size() < 9 && series.wall_seconds() < kPatientSeconds) series.extend();
    const double seconds = median(series.first());
    if (options_.log)
      options_.log(fmt::format("{} {}: {:.1f} us", variant.name, to_string(choice), seconds * 1e6));
    return seconds;
  } catch (const Unsupported&) {
    return std::nullopt;
  } catch (const Failure& failure) {
    throw Failure(fmt::format("with {}: {}", to_string(choice), failure.what()));
  }
}

}  // namespace clwhy
