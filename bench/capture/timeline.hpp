// What a program and its device were doing at a fixed set of instants. Any thread of any process can mark an
// interval, in any order and without a lock, and the memory does not depend on how many do.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>

namespace clwhy::capture {

// Where several go on at once, the instant belongs to the first of them.
enum class Activity : std::uint8_t {
  kernel,
  device_transfer,
  capture,  // the layer's own work, on the host or the device
  build,
  allocation,
  host_transfer,  // a call that moves data, or waits for much of it
  setup,
  launch,
  wait,

  // These only say why a call of the host is held up.
  first_launch,  // a kernel has been enqueued for the first time, and has not started
  background,    // the layer's own thread is reading data or times from the driver
};

using Activities = std::uint16_t;

constexpr Activities bit_of(Activity activity) { return 1U << static_cast<unsigned>(activity); }

inline std::uint64_t host_nanoseconds() {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

// Times are nanoseconds since the program's first call. The instants are spaced as floating-point numbers
// are, so a run of any length has at least 16,384 of them.
class Timeline {
 public:
  // Returns the time that the marked instants stand for.
  std::uint64_t mark(Activity activity, std::uint64_t begin, std::uint64_t end) {
    const std::size_t first = index_at(begin);
    const std::size_t last = std::max(first, index_at(end));
    for (std::size_t index = first; index < last; ++index)
      instants_[index].fetch_or(bit_of(activity), std::memory_order_relaxed);
    return time_of(last) - time_of(first);
  }

  // Gives `visit` the activities of each instant, and the nanoseconds that it stands for.
  template <class Visit>
  void for_each(std::uint64_t begin, std::uint64_t end, const Visit& visit) const {
    for (std::size_t index = index_at(begin), last = index_at(end); index < last; ++index)
      visit(instants_[index].load(), time_of(index + 1) - time_of(index));
  }

 private:
  static constexpr std::size_t kPerOctave = 1 << 14;
  static constexpr std::size_t kOctaves = 29;  // 26 days
  static constexpr std::uint64_t kFinestStep = 512;

  static std::uint64_t time_of(std::size_t index) {
    const std::size_t octave = index / kPerOctave;
    return kFinestStep * (octave == 0 ? index : (kPerOctave + index % kPerOctave) << (octave - 1));
  }

  // Of the first instant that is not earlier.
  static std::size_t index_at(std::uint64_t time) {
    const std::uint64_t steps = (time + kFinestStep - 1) / kFinestStep;
    const std::size_t shift = std::bit_width(steps / (2 * kPerOctave));
    return std::min(shift * kPerOctave + ((steps + (1UL << shift) - 1) >> shift), kOctaves * kPerOctave);
  }

  std::array<std::atomic<Activities>, kOctaves * kPerOctave> instants_;
};

}  // namespace clwhy::capture
