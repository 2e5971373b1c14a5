// A case as --why sees it: its launches, what their source says, and what a traced run showed.
#pragma once

#include "describe/case.hpp"
#include "describe/setup.hpp"
#include "diagnose/why/source/kernel.hpp"

namespace clwhy::why {

using Sides = std::vector<std::size_t>;

// No fix of a smaller share of the time could be told from noise.
constexpr double kSmallestShare = 0.04;

// The work-items that fill a compute unit of a GPU.
constexpr std::size_t kItemsOnAUnit = 2048;

// The byte offsets that the lanes of one warp give to one instruction.
using Request = std::vector<std::uint32_t>;

struct AccessTrace {
  std::vector<Request> requests;
  bool is_out_of_bounds = false;
  double per_item = 0;                      // executions, on average
  std::optional<std::int64_t> lane_stride;  // the usual distance between neighbouring work-items that differ
  std::optional<std::int64_t> trip_stride;  // and between one work-item's consecutive executions
  double far_share = 0;   // of those neighbours, in time if there are any, the share a cache line apart
  bool is_fixed = false;  // a work-item makes it several times, at one address
};

struct BranchTrace {
  double taken = 0;
  double mixed = 0;                   // the share of warps whose lanes disagree
  double flips = 0;                   // the share of neighbouring lanes that do
  double busy_lanes = 1;              // on the emptier of its sides
  std::vector<std::uint32_t> values;  // a sample, of a switch
};

struct LoopTrace {
  double mean_tests = 0;  // of its condition, each time that it is entered
  double busy_lanes = 1;
  double busy_items = 1;  // the same share, if a whole group waits for its last work-item
};

// How often an element of a buffer is stored to, on average.
struct StoreTrace {
  double writers = 1;
  double by_each_writer = 1;
};

struct Trace {
  std::vector<AccessTrace> accesses;  // as the kernel lists them
  std::map<const Node*, BranchTrace> branches;
  std::map<const Node*, LoopTrace> loops;
  std::map<Location, double> touched_bytes;  // of each global buffer, in whole sectors
  std::map<Location, StoreTrace> stores;
  std::map<const Node*, double> pixels;  // per work-item, of each call that reads or writes an image
  std::optional<double> flops;           // per work-item, as the source spells them
};

// Launches of one kernel with the same sizes.
struct Unit {
  std::vector<std::size_t> launches;
  double share = 0;  // of the case's time
  std::optional<Trace> trace;
  std::string untraced;   // why there is none
  bool is_minor = false;  // it can matter only once the others are fixed

  [[nodiscard]] std::size_t typical() const { return launches.at(launches.size() / 2); }
};

struct Subject {
  std::size_t index = 0;  // among the lab's cases
  DeviceInfo device;
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;
  std::vector<std::shared_ptr<const Kernel>> kernels;  // of each launch; none where it cannot be read
  std::vector<Unit> units;                             // those worth rewriting, the slowest first

  [[nodiscard]] std::size_t bytes_of(const Location& memory, std::size_t launch) const;
  [[nodiscard]] const Buffer* buffer_of(const Location& memory, std::size_t launch) const;
  [[nodiscard]] std::size_t argument_of(const Location& memory, std::size_t launch) const;
};

std::size_t product(const std::vector<std::size_t>& sides);

// The launch's own, or one like those that drivers choose.
std::vector<std::size_t> group_of(const Launch& launch, const DeviceInfo& device);

// One unit of a subject.
struct Focus {
  const Subject& subject;
  const Unit& unit;

  [[nodiscard]] const Launch& launch() const { return subject.launches[unit.typical()]; }
  [[nodiscard]] const Kernel& kernel() const { return *subject.kernels[unit.typical()]; }
  [[nodiscard]] const Program& program() const { return kernel().program(); }
  [[nodiscard]] bool on_cpu() const { return subject.device.is_cpu; }
  [[nodiscard]] const Gauge& gauge() const { return subject.device.gauge; }
  [[nodiscard]] bool has_banks() const { return !on_cpu() && gauge().banks > 0; }
  [[nodiscard]] std::size_t group_items() const { return product(group_of(launch(), subject.device)); }
  [[nodiscard]] std::size_t bytes_of(const Location& memory) const {
    return subject.bytes_of(memory, unit.typical());
  }
  [[nodiscard]] std::size_t index_of(const Access& access) const {
    return &access - kernel().accesses().data();
  }
  [[nodiscard]] const AccessTrace& trace_of(const Access& access) const {
    return unit.trace->accesses.at(index_of(access));
  }
  [[nodiscard]] Places places_of(const std::vector<const Node*>& nodes) const;

  // Every launch of this kernel, which a change to its file would reach.
  [[nodiscard]] std::vector<std::size_t> siblings() const;
  [[nodiscard]] bool is_first_of_its_kernel() const;
};

}  // namespace clwhy::why
