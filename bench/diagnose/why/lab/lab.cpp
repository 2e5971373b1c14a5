#include "diagnose/why/lab/lab.hpp"

#include <cstring>

#include "measure/statistics.hpp"
#include "support/json.hpp"

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalBytes, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Number, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Numbers, values, nesting)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RawValue, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageSampler, filter, addressing, normalized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(View, offset, is_cast)

void to_json(Message& /*to*/, NullPointer /*nothing to tell*/) {}
void from_json(const Message& /*from*/, NullPointer& /*nothing to tell*/) {}

}  // namespace clwhy

template <>
struct nlohmann::adl_serializer<clwhy::Define> {
  static void to_json(json& to, const clwhy::Define& define) { to = json::array({define.name, define.text}); }
  static clwhy::Define from_json(const json& from) { return {from.at(0), from.at(1).get<std::string>()}; }
};

template <>
struct nlohmann::adl_serializer<clwhy::Argument> {
  static void to_json(json& to, const clwhy::Argument& argument) {
    std::visit([&](const auto& value) { to = json::array({argument.index(), value}); }, argument);
  }

  template <std::size_t kIndex = 0>
  static void from_json(const json& from, clwhy::Argument& argument) {
    if constexpr (kIndex < std::variant_size_v<clwhy::Argument>) {
      if (from.at(0) != kIndex) return from_json<kIndex + 1>(from, argument);
      from.at(1).get_to(argument.emplace<kIndex>());
    }
  }
};

namespace clwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UserCode, folder, options, kernel_place, args_place, position)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, file, kernel, defines, args, global, local, user, rewritten,
                                   added_options, views, global_offset, rounds_up)

namespace why {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampling, least, most, seconds, gives_up)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Baseline, seconds, by_launch, clock, unverifiable, wrong, constant_buffers,
                                   drift)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataTrial, buffers, may_round, reorders_sums)

namespace {

// Some drivers compile during a kernel's first launch.
constexpr double kShortestLaunchLimit = 15;
constexpr double kMostSlowdown = 50;

std::map<std::string, std::int64_t> probe_macros(const std::set<std::string>& names, Launch launch,
                                                 Programs& programs) {
  launch.kernel = "clwhy_macros";
  launch.added_options = "-w";
  launch.rewritten = "__kernel void clwhy_macros(__global long* found) {\n";
  for (const std::string& name : names) {
    const char* const test =
        name.starts_with("defined ")
            ? "#if {0}\nfound[0] = found[1] = 1;\n#endif\n"
            : "#ifdef {0}\nfound[0] = 1;\n#if {0} + 0\nfound[1] = {0};\n#endif\n#endif\n";
    launch.rewritten += fmt::format(fmt::runtime(test), name) + "found += 2;\n";
  }
  launch.rewritten += "}\n";
  std::vector<std::int64_t> found(2 * names.size());
  const cl::CommandQueue& queue = programs.device().queue;
  const cl::Buffer buffer(queue, found.begin(), found.end(), false);
  cl::Kernel kernel = programs.kernel(launch).kernel;
  kernel.setArg(0, buffer);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  cl::copy(queue, buffer, found.begin(), found.end());
  std::map<std::string, std::int64_t> values;
  auto next = found.begin();
  for (const std::string& name : names) {
    if (next[0] != 0) values[name] = next[1];
    next += 2;
  }
  return values;
}

}  // namespace

struct Lab::InWorker {
  explicit InWorker(const LabOptions& options)
      : device(find_device(options.device, false)), programs(device, options.kernel_dir) {}

  Device device;
  Programs programs;
  std::size_t held = 0;
  std::optional<Bench> bench;
};

Lab::Lab(LabOptions options, const std::vector<Case>& cases)
    : options_(std::move(options)),
      cases_(cases),
      worker_(options_.limits,
              [this](const Message& request, const Worker::Listener&) { return serve(request); }) {}

Message Lab::serve(const Message& request) {
  const watchdog::Deadline deadline(watchdog::Scope::whole_case);
  if (!in_worker_) in_worker_ = std::make_shared<InWorker>(options_);
  InWorker& worker = *in_worker_;
  if (request.contains("macros"))
    return probe_macros(request.at("macros"), request.at("launch"), worker.programs);
  if (const std::size_t index = request.at("case"); !worker.bench || worker.held != index) {
    worker.bench.emplace(cases_.at(index), worker.programs, clocks_, options_.times_wrong);
    worker.held = index;
  }
  if (request.contains("baseline")) return worker.bench->baseline();
  const auto columns = request.at("columns").get<std::vector<Launches>>();
  try {
    for (const Launches& column : columns) {
      for (const Launch& launch : column) worker.programs.kernel(launch);
    }
  } catch (const Failure& failure) {
    throw Unsupported(failure.what());  // nothing has run, so the process can stay
  }
  if (request.contains("sampling")) return worker.bench->time(columns, request.at("sampling"));
  if (request.contains("trial"))
    return worker.bench->disagreement(columns.at(0), columns.at(1), request.at("trial"));
  if (request.contains("accuracy"))
    return worker.bench->is_as_accurate(columns.at(0), columns.at(1), columns.at(2));
  if (request.contains("words"))
    return Message::binary(worker.bench->log_of(columns.front(), request.at("words")));
  return worker.bench->wrongness(columns.front());
}

void Lab::allow(double seconds, bool is_strict) {
  clock_ = {};
  allowed_ = seconds;
  uncounted_ = 0;
  is_strict_ = is_strict;
}

Message Lab::ask(const Message& request, bool is_counted) {
  if (seconds_left() <= 0) throw OutOfTime();
  watchdog::Limits limits = options_.limits;
  if (is_counted) limits.case_seconds = std::min(limits.case_seconds, seconds_left());
  if (const auto own = case_seconds_.find(request.value("case", SIZE_MAX)); own != case_seconds_.end())
    limits.launch_seconds = std::min(limits.launch_seconds,
                                     std::max(kShortestLaunchLimit, std::ceil(kMostSlowdown * own->second)));
  worker_.set_limits(limits);
  try {
    return worker_.ask(request);
  } catch (const Died&) {
    if (is_counted && seconds_left() <= 0) throw OutOfTime();
    throw;
  }
}

Message Lab::ask_with_original(std::size_t index, const Message& request) {
  if (is_strict_ || !case_seconds_.contains(index) || case_seconds_.at(index) < kSlowCaseSeconds)
    return ask(request);
  const Stopwatch spent;
  Message answer = ask(request, false);
  uncounted_ += spent.seconds();
  return answer;
}

Baseline Lab::baseline(std::size_t index) {
  const Stopwatch spent;
  auto found = ask({{"case", index}, {"baseline", true}}, is_strict_).get<Baseline>();
  case_seconds_[index] = median(found.seconds);
  if (!is_strict_ && case_seconds_[index] >= kSlowCaseSeconds) uncounted_ += spent.seconds();
  return found;
}

std::string Lab::wrongness(std::size_t index, const Launches& launches) {
  return ask({{"case", index}, {"columns", std::vector<Launches>{launches}}});
}

std::string Lab::disagreement(std::size_t index, const Launches& original, const Launches& changed,
                              const DataTrial& trial) {
  return ask_with_original(
      index, {{"case", index}, {"columns", std::vector<Launches>{original, changed}}, {"trial", trial}});
}

bool Lab::is_as_accurate(std::size_t index, const Launches& original, const Launches& changed,
                         const Launches& precise) {
  return ask_with_original(
      index,
      {{"case", index}, {"columns", std::vector<Launches>{original, changed, precise}}, {"accuracy", true}});
}

std::vector<Samples> Lab::time(std::size_t index, const std::vector<Launches>& columns,
                               const Sampling& sampling) {
  return ask({{"case", index}, {"columns", columns}, {"sampling", sampling}});
}

std::vector<std::uint32_t> Lab::log_of(std::size_t index, const Launches& launches, std::size_t words) {
  const Message bytes =
      ask({{"case", index}, {"columns", std::vector<Launches>{launches}}, {"words", words}});
  std::vector<std::uint32_t> log(words);
  std::memcpy(log.data(), bytes.get_binary().data(), bytes.get_binary().size());
  return log;
}

std::map<std::string, std::int64_t> Lab::macros(const std::set<std::string>& names, const Launch& launch) {
  return ask({{"macros", names}, {"launch", launch}});
}

}  // namespace why
}  // namespace clwhy
