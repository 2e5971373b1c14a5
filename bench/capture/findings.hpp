// What costs a whole program its time, on the host and on the device.
#pragma once

#include <variant>

#include "capture/profile.hpp"

namespace clwhy::capture {

// Below this, a launch costs about as much as its kernel.
constexpr double kShortLaunchSeconds = 25e-6;

struct HotKernel {
  const KernelProfile* kernel = nullptr;
  bool touches_new_buffers = false;  // which the finding about allocations counts
};

struct RepeatedBuilds {
  RebuiltSource worst;
  bool has_new_options = false;  // in most of its builds
  std::size_t other_sources = 0;
};

struct RepeatedAllocations {
  double seconds_in_calls = 0;
};

struct HeavyTransfers {
  double repeated_seconds = 0;  // each is 0 where it is not worth a word
  double pinning_seconds = 0;
};

struct RoundTrips {
  double overlap_seconds = 0;  // of the host's work and the device's, which now take turns
};

struct SmallLaunches {
  std::size_t launches = 0;
  double kernel_seconds = 0;
};

struct FusableChain {
  std::vector<std::string> kernels;
  std::size_t links = 0;  // launches that follow another of them
};

struct HostWork {};

struct ProgramFinding {
  std::variant<HotKernel, RepeatedBuilds, RepeatedAllocations, HeavyTransfers, RoundTrips, SmallLaunches,
               FusableChain, HostWork>
      facts;
  double seconds = 0;  // at stake
  bool is_estimate = false;
};

// With the most time at stake first. They point into the profile.
std::vector<ProgramFinding> findings_of(const Profile& profile);

std::string kind_of(const ProgramFinding& finding);

struct FindingWords {
  std::string evidence;
  std::string remedy;
};

FindingWords words_of(const ProgramFinding& finding, const Profile& profile);

}  // namespace clwhy::capture
