// What the program and its Oclgrind plugin say to each other. They share one process.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "diagnose/places.hpp"
#include "diagnose/request_cost.hpp"

namespace clwhy {

struct Model {
  std::size_t warp = 32;
  std::size_t sector = 32;
  std::size_t banks = 32;

  // Of one compute unit. The line is that of its cache.
  static constexpr std::size_t kLineBytes = 128;
  static constexpr std::size_t kMostResidentItems = 2048;
  static constexpr std::size_t kMostResidentGroups = 32;
  static constexpr std::size_t kCacheBytes = 228 << 10;  // which local memory takes from
  std::size_t units = 132;
};

inline double resident_groups(double group_items, double local_bytes) {
  return std::max(1.0, std::min({double{Model::kMostResidentGroups}, Model::kMostResidentItems / group_items,
                                 Model::kCacheBytes / std::max(local_bytes, 1.0)}));
}

enum RequestKind : std::size_t { kGlobalLoad, kGlobalStore, kLocalLoad, kLocalStore, kConstantLoad };
constexpr std::array kAccesses{kGlobalLoad, kGlobalStore, kLocalLoad, kLocalStore, kConstantLoad};

// A request is one memory instruction of one warp. Its cost is in sectors for global memory, else in passes.
// Counts are doubles because a sample's are scaled up.
struct Requests {
  double count = 0;
  double cost = 0;
  double least = 0;      // the ideal cost, named as its JSON key is
  double straddled = 0;  // the sectors that would go if every run of neighbouring bytes were aligned
  double split = 0;      // requests that are parts of a vector or struct, for want of alignment
  double values = 0;     // scalars, over all lanes
  double bytes = 0;      // not counting twice what two lanes of a request share

  void add(const Requests& other, double times = 1) {
    for (const auto field : {&Requests::count, &Requests::cost, &Requests::least, &Requests::straddled,
                             &Requests::split, &Requests::values, &Requests::bytes}) {
      this->*field += other.*field * times;
    }
  }
};

// Instructions, by what they cost.
enum Operation : std::size_t {
  kPlain,
  kRolledLoop,  // the counting and jumping of a loop that must not be unrolled
  kDoubleArithmetic,
  kDoubleConversion,
  kDoubleBuiltIn,
  kPower,
  kTrigonometric,
  kExponential,
  kRoot,
  kNative,
  kFloatDivision,
  kIntegerDivision,
  kWideDivision,
  kBarrier,
  kBarrierInLoop,
  kOperations
};

struct Counts {
  double instructions = 0;  // of warps; the other counts are of lanes
  double active = 0;
  double masked = 0;  // work-items that sat an instruction out, unlike lanes that hold no work-item
  double doubles = 0;
  double divisions = 0;
  double barriers = 0;
  double atomics = 0;
  double pixels = 0;  // read or written in images, whose layout in memory is the driver's secret
  std::array<Requests, kAccesses.size()> requests;
  std::array<double, kOperations> operations{};  // of warps

  void add(const Counts& other, double times = 1) {
    for (const auto field : {&Counts::instructions, &Counts::active, &Counts::masked, &Counts::doubles,
                             &Counts::divisions, &Counts::barriers, &Counts::atomics, &Counts::pixels}) {
      this->*field += other.*field * times;
    }
    for (const RequestKind access : kAccesses) requests[access].add(other.requests[access], times);
    for (std::size_t kind = 0; kind < kOperations; ++kind) operations[kind] += other.operations[kind] * times;
  }
};

enum class Space { global, local, constant_argument, constant_table, private_array };
enum class Direction { load, store, atomic };

// What one instruction does to one buffer or array.
struct Use {
  SourceLine place;
  std::string buffer;
  Space space = Space::global;
  Direction direction = Direction::load;
  std::size_t buffer_id = 0;  // of a global one, the same in every launch
  double buffer_bytes = 0;
  bool is_gather = false;  // its address depends on loaded data
  bool is_member = false;  // it takes a part of a struct or a vector
  bool steers = false;     // what it loads decides an address or a branch
  bool is_in_loop = false;

  Requests requests;
  double repeats = 0;  // requests to the very addresses of the warp's last one
  double broadcasts = 0;

  // Of global memory alone.
  double lines = 0;
  double missed_lines = 0;  // in the compute unit's cache
  double missed_sectors = 0;
  double fresh_sectors = 0;  // that the group had not touched before
  double fresh_bytes = 0;    // the same, counting only what is used
  double waits = 0;          // one after another, in latencies of a miss
  double shared = 0;         // the share of a group's sectors that the groups next to it touch too
  double collisions = 0;     // the chance that two atomics are on one line

  void scale(double times) {
    requests.add(requests, times - 1);
    for (const auto field : {&Use::repeats, &Use::broadcasts, &Use::lines, &Use::missed_lines,
                             &Use::missed_sectors, &Use::fresh_sectors, &Use::fresh_bytes, &Use::waits}) {
      this->*field *= times;
    }
  }
};

// A longer row for a local array, in its elements, and the conflict that it leaves.
struct Pitch {
  std::size_t now = 0;
  std::size_t better = 0;
  double ways = 1;
};

// Effort is counted in one work-item's instructions and not in seconds, so that every machine gives the
// same answer.
struct Budget {
  std::size_t groups = 0;
  double effort = 0;        // no further group starts beyond this
  double group_effort = 0;  // a group is abandoned beyond this
};

struct Simulation {
  Budget budget;
  std::size_t groups_run = 0;
  double effort = 0;
  bool cut_short = false;
  bool skips_trips = false;  // of long loops, whose counts are scaled up from the others
  double imbalance = 1;      // from barrier to barrier, the slowest warp's time over the mean
  double slowest_group = 1;  // its time over the mean
  double scale = 1;          // from these counts to the whole launch's
  double local_bytes = 0;
  std::map<SourceLine, Counts> lines;
  std::vector<Use> uses;
  std::map<std::string, Pitch> pitches;
};

// One simulation for each launch that follows, in their order.
struct Job {
  Model model;
  std::vector<Simulation> launches;
  bool may_skip_trips = true;
  std::size_t begun = 0;
  bool faulted = false;
  std::size_t faulty_launch = 0;
  SourceLine fault;  // where, if one instruction is to blame
};

// The plugin's variable of type Job*. While it is null, the plugin leaves launches alone.
constexpr const char* kJobSymbol = "clwhy_job";

}  // namespace clwhy
