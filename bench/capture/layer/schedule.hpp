// Which launches of a shape are saved. Nobody knows yet how long the run will be, so it is cut into periods
// that grow geometrically, and the first launch of each is saved: one of them will be near the middle. While
// a period has no take that does the work, its further launches are copied too, in search of one.
#pragma once

#include "capture/board.hpp"

namespace clwhy::capture {

enum class Purpose { none, first_of_period, search };

class Schedule {
 public:
  Schedule(Shape& shape, std::uint64_t launch) : shape_(&shape), launch_(launch) {}

  // Cheap, since every launch asks. Only one launch is given the start of a period.
  Purpose claim();

  // Whether the time for a launch with this much data can be spent. If so, it counts as spent and in flight.
  bool begin(std::uint64_t bytes);

  // Instead of begin: this launch is passed over, and nothing more is saved for a while.
  void postpone();

  // After a failure that the rest of the period would only repeat.
  void abandon_period();

  // Once it has ended. Whether it adds to what its period already has.
  [[nodiscard]] bool is_worth_keeping(std::uint64_t nanoseconds) const;
  void note_kept(std::uint64_t nanoseconds);
  void end();

  [[nodiscard]] Purpose purpose() const { return purpose_; }
  [[nodiscard]] Shape& shape() const { return *shape_; }
  [[nodiscard]] std::uint64_t launch() const { return launch_; }

 private:
  [[nodiscard]] bool is_search_due() const;
  [[nodiscard]] bool is_predicted() const;

  Shape* shape_;
  std::uint64_t launch_;
  std::uint64_t period_ = 0;
  Purpose purpose_ = Purpose::none;
};

}  // namespace clwhy::capture
