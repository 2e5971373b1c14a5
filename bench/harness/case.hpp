// The one description of a case that benchmarking, testing and tuning all work from.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/problem.hpp"
#include "harness/statistics.hpp"

namespace clwhy {

class Execution;
class Workspace;

struct LocalBytes {
  std::size_t bytes = 0;
};

// A scalar of a user's kernel, which takes its type from the kernel's signature.
struct Number {
  double value = 0;
};

// A string names a buffer. Scalars have the kernel's own type: int, uint, ulong or float.
using Argument =
    std::variant<std::string, std::int32_t, std::uint32_t, std::uint64_t, float, LocalBytes, Number>;

// A size as a kernel's `int` argument.
inline std::int32_t as_int(std::size_t value) { return static_cast<std::int32_t>(value); }

struct Define {
  template <class T>
  Define(std::string macro, const T& value) : name(std::move(macro)), text(fmt::to_string(value)) {}

  std::string name;
  std::string text;
};

// OpenCL's name for a type: "float", "float4".
inline std::string vector_of(const std::string& scalar, std::size_t lanes) {
  return lanes == 1 ? scalar : scalar + std::to_string(lanes);
}

// What a launch adds when its kernel is a user's and not one of ours.
struct UserCode {
  std::string folder;        // of the kernel's file
  std::string options;       // for the compiler
  std::string kernel_place;  // "blur.toml:23", for messages
  std::string args_place;
};

struct Launch {
  std::string file;  // below kernels/, or in the user's folder
  std::string kernel;
  std::vector<Define> defines;
  std::vector<Argument> args;
  std::vector<std::size_t> global;  // rounded up to whole groups, so kernels check their bounds
  std::vector<std::size_t> local;
  std::optional<UserCode> user;
};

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

inline std::vector<Define> as_defines(const Choice& choice, std::vector<Define> defines = {}) {
  for (const auto& [name, value] : choice) defines.emplace_back(name, value);
  return defines;
}

inline std::string to_string(const Choice& choice) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : choice) parts.push_back(fmt::format("{}={}", name, value));
  return fmt::format("{}", fmt::join(parts, " "));
}

enum class Search {
  on_request,    // under --tune
  unless_saved,  // and in every run that finds no saved winner
  always,        // in every run, and never saved: a yardstick must not depend on a file
};

struct Tunable {
  std::vector<Parameter> parameters;
  std::function<std::vector<Launch>(const Choice&)> launches;  // none for a choice that makes no sense
  Search search = Search::on_request;
};

// Code that is not one of our kernels: a library or a CPU baseline.
struct Peer {
  std::function<std::unique_ptr<Execution>(Workspace&)> start;
  bool on_host = false;
};

Peer on_host(Routine routine);

// Stands in for a peer whose library is missing, and is skipped with that reason.
Peer built_without(const std::string& library);

// Exactly one of `launches`, `tunable` and `peer` does the work, unless the case only transfers.
struct Case {
  std::string name;  // variant/key:value/...; the suite puts the fixture's name in front
  ProblemPtr problem;
  std::vector<Launch> launches;
  Tunable tunable;
  Peer peer;
  std::vector<Buffer> scratch;
  std::vector<Transfer> uploads;
  std::vector<Transfer> downloads;
  std::optional<double> own_flops;  // where the variant's operation count is not the nominal one
  std::optional<Tolerance> own_tolerance;
  std::map<std::string, double> counters;
  std::string note;
  std::string skip;  // why this device or build cannot run it
};

// The problem's buffers, then the case's scratch buffers.
inline std::vector<Buffer> all_buffers(const Problem& problem, const Case& variant) {
  std::vector<Buffer> buffers = problem.buffers;
  buffers.insert(buffers.end(), variant.scratch.begin(), variant.scratch.end());
  return buffers;
}

// The mechanism that a comparison was built to show. It is printed, as an inference, only when the
// measurement comes out that way on that kind of device.
struct Cause {
  Verdict when = Verdict::slower;
  std::string on_gpu;
  std::string on_cpu;
};

struct Comparison {
  std::string name;  // the suite puts "Fixture/compare/" in front
  Case control;
  Case treatment;
  std::string change;  // "the treatment, against the control", in words
  Cause cause;
};

}  // namespace clwhy
