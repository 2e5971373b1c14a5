// What the program and its Oclgrind plugin say to each other. They share one process.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "diagnose/finding.hpp"

namespace clwhy {

struct Model {
  static constexpr std::size_t kBankBytes = 4;
  static constexpr std::size_t kWidestAccess = 16;  // in bytes; a wider one takes several instructions

  std::size_t warp = 32;
  std::size_t sector = 32;
  std::size_t banks = 32;
};

enum Access : std::size_t { kGlobalLoad, kGlobalStore, kLocalLoad, kLocalStore, kConstantLoad };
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

  void add(const Counts& other, double times = 1) {
    for (const auto field : {&Counts::instructions, &Counts::active, &Counts::masked, &Counts::doubles,
                             &Counts::divisions, &Counts::barriers, &Counts::atomics, &Counts::pixels}) {
      this->*field += other.*field * times;
    }
    for (const Access access : kAccesses) requests[access].add(other.requests[access], times);
  }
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
  bool cut_short = false;
  std::map<SourceLine, Counts> lines;
};

// One simulation for each launch that follows, in their order.
struct Job {
  Model model;
  std::vector<Simulation> launches;
  std::size_t begun = 0;
  bool faulted = false;
  SourceLine fault;  // where, if one instruction is to blame
};

// The plugin's variable of type Job*. While it is null, the plugin leaves launches alone.
constexpr const char* kJobSymbol = "clwhy_job";

}  // namespace clwhy
