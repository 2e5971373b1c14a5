// The one description of a case that benchmarking, testing, tuning and diagnosis all work from.
#pragma once

#include "describe/launch.hpp"
#include "describe/name.hpp"
#include "describe/problem.hpp"

namespace clwhy {

class Execution;
class Workspace;

// Copies between the host's and the device's buffers, timed along with the launches.
struct Transfer {
  std::string from;
  std::string to;
  bool pinned = false;
};

// A tunable value. The first of `values` is the built-in default.
struct Parameter {
  std::string name;
  std::vector<std::size_t> values;
};

using Choice = std::map<std::string, std::size_t>;

std::vector<Define> as_defines(const Choice& choice, std::vector<Define> defines = {});
std::string to_string(const Choice& choice);

enum class WhenToSearch {
  on_request,    // under --tune
  unless_saved,  // and in every run that finds no saved winner
  always,        // in every run, and never saved: a yardstick must not depend on a file
};

struct Tunable {
  std::vector<Parameter> parameters;
  std::function<std::vector<Launch>(const Choice&)> launches;  // none for a choice that makes no sense
  WhenToSearch search = WhenToSearch::on_request;
  std::vector<Choice> rivals;  // changes to the defaults that win on some devices, and are timed at first use
};

using Starter = std::function<std::unique_ptr<Execution>(Workspace&)>;

// One of a library's ways to do a job. It throws Unsupported where it does not apply.
struct Way {
  std::string name;
  Starter start;
};

// A baseline that is not one of our kernels: a library, or code on the host.
struct Peer {
  Starter start;
  bool on_host = false;
  std::vector<Way> ways;  // each is verified and timed, and the row names the fastest
};

Peer on_host(Routine routine);
Peer fastest_of(std::vector<Way> ways, bool on_host = false);

// Stands in for a baseline whose library is missing, and is skipped with that reason.
Peer built_without(const std::string& library);

// Profiling events leave out the gaps between launches, so a case that is about those is timed by the host.
enum class Pace { by_events, by_host, waits_after_each };

// Exactly one of `launches`, `tunable` and `peer` does the work, unless the case only transfers.
struct Case {
  Name name;  // the suite puts the fixture's name in front
  ProblemPtr problem;
  std::vector<Launch> launches;
  Tunable tunable;
  Peer peer;
  std::vector<Buffer> scratch;
  std::vector<std::string> others_outputs;  // of the problem, which only its rivals write
  std::vector<Transfer> uploads;
  std::vector<Transfer> downloads;
  std::optional<double> own_flops;  // where the variant's operation count is not the nominal one
  std::optional<double> own_bytes;  // where the variant is given other buffers than its rivals
  std::optional<Traffic> own_traffic;
  std::optional<Tolerance> own_tolerance;
  std::map<std::string, double> counters;
  std::string note;
  std::string skip;           // why this device or build cannot run it
  std::vector<Param> params;  // what neither the name nor the problem says, such as the group
  bool is_baseline = false;   // a kernel that is only a yardstick, such as a copy
  Pace pace = Pace::by_events;
  std::size_t warm_up_runs = 1;  // more where each run touches only a part of the data
};

// The problem's buffers but for others' outputs, then the case's scratch buffers.
std::vector<Buffer> all_buffers(const Problem& problem, const Case& variant);

// Those of the name, the case and the problem. One of them is the problem's real size.
std::vector<Param> all_params(const Case& variant);

enum class Verdict { slower, faster, same, inconclusive };

// Why a verdict would come out one way. It is printed, as an inference, only when the measurement does so on
// that kind of device.
struct Reason {
  std::string on_gpu;
  std::string on_cpu;
  bool needs_private_memory = false;  // a GPU's driver must report more of it for the treatment
};

inline Reason on_either(const std::string& text) { return {text, text}; }

struct Comparison {
  Name name;  // by default the treatment's; the suite puts "Fixture/compare/" in front
  Case control;
  Case treatment;
  std::string change;  // "Treatment vs control", in words
  Reason if_slower;
  Reason if_faster;
  Reason if_same;
  bool is_avoidable = true;  // false where the two do different jobs, or differ in many things at once

  [[nodiscard]] Reason reason_for(Verdict verdict) const;
};

}  // namespace clwhy
