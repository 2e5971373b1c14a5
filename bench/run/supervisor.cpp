#include "run/supervisor.hpp"

#include <nlohmann/json.hpp>

#include "run/device.hpp"
#include "support/exit_code.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, name, platform, driver, is_gpu, is_cpu, is_nvidia,
                                   is_simulator, has_double, shares_host_memory, compute_units, clock_mhz,
                                   float_lanes, largest_group, largest_group_sides, local_bytes, global_bytes,
                                   largest_buffer, reported_cache_bytes, reported_line_bytes,
                                   reported_group_multiple, constant_bytes, has_images, reports_local_memory,
                                   version, extensions)

namespace {

Worker::Handler under_case_limit(Worker::Handler handler) {
  return [handler = std::move(handler)](const Message& envelope, const Worker::Listener& tell) {
    std::optional<watchdog::Deadline> deadline;
    if (envelope.contains("case")) deadline.emplace(watchdog::Scope::whole_case);
    watchdog::blame(envelope.value("case", ""));
    return handler(envelope.at("request"), tell);
  };
}

std::string with_caveat(const std::string& reason) {
  const std::string caveat = watchdog::caveat();
  return caveat.empty() ? reason : reason + ". Note that " + caveat;
}

}  // namespace

Supervisor::Supervisor(watchdog::Limits limits, Worker::Handler handler)
    : worker_(limits, under_case_limit(std::move(handler))) {}

Message Supervisor::ask(const Message& request) { return worker_.ask({{"request", request}}); }

void Supervisor::prepare(const Message& request) {
  try {
    ask(request);
  } catch (const Failure&) {
    return;
  } catch (const Unsupported&) {
    return;
  }
}

std::optional<std::string> Supervisor::known_failure(const std::vector<const Case*>& cases) const {
  for (const Case* variant : cases) {
    const std::shared_ptr<const Case>& control = variant->problem->control;
    auto found = control ? culprits_.find(control->name.text()) : culprits_.end();
    if (found == culprits_.end() || !found->second.ended_the_process)
      found = culprits_.find(variant->name.text());
    if (found != culprits_.end()) return fmt::format("{} failed: {}", found->first, found->second.reason);
  }
  return std::nullopt;
}

std::optional<Stop> Supervisor::attempt(const std::string& name, const std::vector<const Case*>& cases,
                                        const Message& request, const Worker::Listener& use,
                                        const Worker::Listener& on_news) {
  for (const Case* variant : cases) {
    if (!variant->skip.empty()) return Stop{.reason = variant->skip};
  }
  if (const std::optional<std::string> reason = known_failure(cases)) return fail(name, *reason, true);
  try {
    use(worker_.ask({{"case", name}, {"request", request}}, on_news));
    return std::nullopt;
  } catch (const Unsupported& reason) {
    return Stop{.reason = reason.what()};
  } catch (const Died& death) {
    const std::string culprit = watchdog::blamed().empty() ? name : watchdog::blamed();
    const std::string reason = with_caveat(fmt::format("{} while running {}", death.what(), culprit));
    if (!first_death_) first_death_ = death.status;
    culprits_[culprit] = {reason, true};
    Stop stop = fail(name, reason);
    stop.ended_the_process = true;
    return stop;
  } catch (const Failure& failure) {
    const std::string culprit = watchdog::blamed();
    const std::string reason = with_caveat(failure.what());
    culprits_[culprit] = {reason};
    return fail(name, culprit == name ? reason : fmt::format("{} failed: {}", culprit, reason));
  }
}

Stop Supervisor::fail(const std::string& name, const std::string& reason, bool is_consequence) {
  Stop stop{true, reason, is_consequence};
  failures_.push_back({stop, name});
  return stop;
}

int Supervisor::status() const { return first_death_.value_or(failures_.empty() ? 0 : kExitFailed); }

DeviceInfo describe_device(const std::string& wanted) {
  Worker worker({},
                [&](const Message&, const Worker::Listener&) { return Message(find_device(wanted).info); });
  try {
    return worker.ask({}).get<DeviceInfo>();
  } catch (const Died& death) {
    throw Refusal(fmt::format("looking for OpenCL devices {}", death.what()));
  }
}

}  // namespace clwhy
