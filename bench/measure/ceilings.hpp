#pragma once

#include "describe/setup.hpp"
#include "measure/timer.hpp"
#include "run/session.hpp"

namespace clwhy {

enum class Ceiling { launch, fma, copy, write, read, cache };

// In the order of measuring, since the later ones use what the earlier ones found.
inline constexpr std::array kCeilings{Ceiling::launch, Ceiling::fma,  Ceiling::copy,
                                      Ceiling::write,  Ceiling::read, Ceiling::cache};

// What the device can do at best, measured before any case. One that could not be is 0.
struct Ceilings {
  double copy = 0;  // bytes per second, from and to memory
  double read = 0;
  double write = 0;
  double flops = 0;
  double launch_seconds = 0;
  double cache_bytes = 0;  // the largest footprint that reads clearly faster than memory; 0 if none does
  double cache_read = 0;
  bool are_cached = false;  // the largest buffer fits in the device's cache, so memory was never reached
  Clocks clocks;
  std::map<Ceiling, std::string> missing;  // with the reason

  [[nodiscard]] double bandwidth(Traffic traffic) const {
    return traffic == Traffic::read ? read : traffic == Traffic::write ? write : copy;
  }
};

// Runs the probes, in a session of their own so that they can stand beside any case.
class Prober {
 public:
  Prober(const Device& device, Setup setup, const std::filesystem::path& kernel_dir);

  // Returns `so_far` with this ceiling added. Throws Unsupported or Failure.
  Ceilings measure(Ceiling ceiling, Ceilings so_far);

  // Each gives a rate. With `beside`, the probe's samples alternate with that execution's.
  double flops(const Clocks& clocks, Execution* beside = nullptr);
  double bandwidth(Traffic traffic, std::size_t footprint, const Clocks& clocks, Execution* beside = nullptr);

  // The median time of what ran beside the probes since the last call.
  double take_seconds_beside();

  // A function that pushes everything else out of the device's caches and the host's.
  std::function<void()> cache_flush();

  void free_memory() { session_.start({}); }

 private:
  Series sample(const Case& probe, const Clocks& clocks, double seconds, Execution* beside = nullptr);
  double fastest(const Case& probe, const Clocks& clocks, double seconds, Execution* beside);
  void measure_launch(Ceilings& found);
  void measure_cache(Ceilings& found);

  Setup setup_;
  Session session_;
  double seconds_;  // for one ceiling
  std::vector<double> beside_;
};

}  // namespace clwhy
