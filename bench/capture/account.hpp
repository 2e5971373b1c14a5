// Where a program's wall time went, from its first OpenCL call to its last.
#pragma once

#include <vector>

#include "capture/board.hpp"

namespace clwhy::capture {

// Each moment counts once. One in which a kernel runs belongs to the kernels, whatever the host does.
struct Seconds {
  double kernels = 0;
  double transfers = 0;
  double builds = 0;
  double first_launches = 0;
  double allocations = 0;
  double setup = 0;
  double launches = 0;
  double waits = 0;
  double host = 0;

  [[nodiscard]] double wall() const {
    return kernels + transfers + builds + first_launches + allocations + setup + launches + waits + host;
  }
};

struct Moved {
  std::size_t calls = 0;
  std::size_t bytes = 0;
  double seconds = 0;

  Moved operator+(const Moved& other) const {
    return {calls + other.calls, bytes + other.bytes, seconds + other.seconds};
  }
};

struct RebuiltSource {
  std::string kernel;  // one that it has
  std::size_t builds = 0;
  std::size_t repeats = 0;  // with the same options
  double repeat_seconds = 0;
  double variant_seconds = 0;  // of the builds with new options, but for the first
};

struct Account {
  Seconds seconds;
  Seconds in_loop;                      // from the first round trip to the last
  double capture_seconds = 0;           // measured, and left out of the above
  double estimated_driver_seconds = 0;  // the same for the driver's timing of commands

  std::array<Moved, static_cast<std::size_t>(Route::count)> routes;
  Moved repeated_uploads;
  Moved allocations;
  Moved reallocations;
  std::array<std::size_t, static_cast<std::size_t>(Wait::count)> round_trips{};
  std::vector<RebuiltSource> rebuilt;

  [[nodiscard]] const Moved& route(Route which) const { return routes.at(static_cast<std::size_t>(which)); }
  [[nodiscard]] Moved pageable() const {
    return route(Route::upload_pageable) + route(Route::download_pageable) + route(Route::creation);
  }
  [[nodiscard]] Moved all_routes() const;
  [[nodiscard]] std::size_t all_round_trips() const;

  // What a longer run would have more of: all but the setting up and the first builds.
  [[nodiscard]] double work_seconds() const;

  // Whether so much time matters, both in the run and beside that work.
  [[nodiscard]] bool matters(double at_stake) const;

  // What timing its commands has cost inside the driver. Of that, `in_kernels` at most lies within the
  // kernels' own times.
  void leave_out(double driver_seconds, double in_kernels);
};

// `kernel_seconds` is the sum of all launches' times, overlaps included.
Account read_account(const Board& board, double kernel_seconds);

}  // namespace clwhy::capture
