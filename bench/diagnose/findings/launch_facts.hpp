// What can be said about a launch, and about how its work-items keep in step.
#pragma once

#include "diagnose/findings/memory_facts.hpp"

namespace clwhy::fact {

struct GroupShape {
  std::string kernel;
  std::vector<std::size_t> from;  // empty if the driver chooses
  std::vector<std::size_t> to;
  std::vector<BufferAccess> wasteful;  // those that the old shape spreads out
  bool on_cpu = false;
  bool is_below_a_warp = false;
  std::vector<std::size_t> awkward_size;  // of a launch that the new groups do not divide
  bool operator==(const GroupShape&) const = default;
};

// Dimension 0 changes places with another.
struct SwappedDimensions {
  std::string kernel;
  std::size_t dimension = 1;
  bool swaps_group = false;
  std::vector<BufferAccess> wasteful;
  bool on_cpu = false;
  bool operator==(const SwappedDimensions&) const = default;
};

struct TooFewGroups {
  std::string kernel;
  std::size_t groups = 0;
  std::size_t group_items = 0;
  std::size_t compute_units = 0;
  std::optional<double> half_time;    // the share of the time that half of the groups take
  std::size_t better_items = 0;       // to launch, where that is known
  std::size_t joinable_launches = 0;  // if there are so many that they should become one
  std::optional<double> copies_gain;  // in work per second, of copies of the launch side by side
  bool operator==(const TooFewGroups&) const = default;
};

struct ShortLaunches {
  std::size_t count = 0;
  double empty_seconds = 0;
  double work_seconds = 0;  // of each
  bool operator==(const ShortLaunches&) const = default;
};

struct SmallJob {
  double empty_seconds = 0;
  double work_seconds = 0;
  bool operator==(const SmallJob&) const = default;
};

struct SmallGroups {
  std::size_t groups = 0;
  std::size_t group_items = 0;
  std::optional<double> empty_lanes;  // their share, where it is large
  std::size_t warp = 0;
  std::size_t better_items = 0;
  bool operator==(const SmallGroups&) const = default;
};

struct LowOccupancy {
  double local_bytes = 0;
  double resident_groups = 0;
  double possible_groups = 0;  // without local memory
  bool operator==(const LowOccupancy&) const = default;
};

// No group that was simulated touches memory.
struct IdleSample {
  bool operator==(const IdleSample&) const = default;
};

struct Barriers {
  bool in_loop = false;
  bool on_cpu = false;
  bool stages_few_values = false;  // in each iteration
  double per_item = 0;
  bool operator==(const Barriers&) const = default;
};

struct Branches {
  bool operator==(const Branches&) const = default;
};

struct Loops {
  bool operator==(const Loops&) const = default;
};

struct DivergentBranches {
  std::size_t count = 1;
  double busy_lanes = 1;
  bool on_cpu = false;
  bool operator==(const DivergentBranches&) const = default;
};

struct DivergentLoop {
  double busy_lanes = 1;
  bool with_outer_loops = false;
  bool operator==(const DivergentLoop&) const = default;
};

// Over all of a kernel's branches and loops.
struct IdleLanes {
  double busy_on_worst_line = 1;
  double busy_overall = 1;
  std::optional<double> slowest_group;  // its time over the mean, if it holds the others up
  bool operator==(const IdleLanes&) const = default;
};

struct WholeKernel {
  std::string kernel;
  bool operator==(const WholeKernel&) const = default;
};

struct SomeLaunches {
  std::string kernel;
  std::size_t count = 0;
  bool operator==(const SomeLaunches&) const = default;
};

}  // namespace clwhy::fact
