#include "diagnose/check/checker.hpp"

#include <set>

#include "describe/choices.hpp"
#include "diagnose/simulator.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// Options are split at blanks, so a comment stands for one.
constexpr const char* kAwaitAtOnce =
    " -Dasync_work_group_copy(...)=({event_t/**/"
    "e_=async_work_group_copy(__VA_ARGS__);wait_group_events(1,&e_);(event_t)0;})"
    " -Dasync_work_group_strided_copy(...)=({event_t/**/"
    "e_=async_work_group_strided_copy(__VA_ARGS__);wait_group_events(1,&e_);(event_t)0;})";

Case changed(const Case& variant, Run run) {
  if (run == Run::its_control) {
    Case control = *variant.problem->control;
    control.problem = variant.problem;
    return control;
  }
  Case alone = variant;
  Problem problem = *variant.problem;
  problem.unverified |= problem.control != nullptr;
  problem.control = nullptr;
  alone.problem = share(std::move(problem));
  if (run == Run::awaiting_copies) {
    alone.launches = default_launches(variant);
    alone.tunable = {};
    for (Launch& launch : alone.launches) launch.added_options += kAwaitAtOnce;
  }
  return alone;
}

}  // namespace

const Device& Checker::device_for(const Subject& subject) {
  if (!devices_.contains(subject.is_tracked)) {
    setenv("OCLGRIND_UNINITIALIZED", subject.is_tracked ? "1" : "0", 1);  // read whenever a context is made
    devices_.emplace(subject.is_tracked, find_device(kSimulator, false));
  }
  return devices_.at(subject.is_tracked);
}

Session& Checker::session_for(const Subject& subject) {
  const std::pair key(subject.is_second_kernel, subject.is_tracked);
  return sessions_.try_emplace(key, device_for(subject), SessionOptions{kernel_dir_}).first->second;
}

void Checker::start(const Subject& subject, Run run) {
  if (run == Run::as_it_is) {
    session_for(subject).start({subject.variant});
    return;
  }
  const Case other = changed(*subject.variant, run);
  Session(device_for(subject), {kernel_dir_}).start({&other});
}

void Checker::check(const Subject& subject, Run run,
                    const std::function<void(const SimulatorMessage&)>& tell) {
  std::set<std::string> told;
  std::string fatal;  // it comes in pieces
  const SimulatorLog log([&](const std::string& message) {
    if (!fatal.empty() || message.find("OCLGRIND FATAL") != std::string::npos) {
      fatal += message + (message == ")" ? "\n" : "");
      return;
    }
    if (run != Run::its_control && watchdog::blamed() != subject.variant->name.text())
      return;  // it is the control's
    SimulatorMessage reported = parse_message(message);
    if (reported.is_copy_out_of_bounds())
      reported.what = "an asynchronous copy makes an i" + reported.what.substr(1);
    if (told.insert(reported.headline()).second) tell(reported);
  });
  try {
    start(subject, run);
  } catch (const std::exception&) {
    if (fatal.empty()) throw;
  }
  if (fatal.empty()) return;
  const std::string cause = parse_message(fatal).what;
  throw Unsupported(cause.substr(0, cause.find("When creating")));
}

}  // namespace clwhy
