// The worker's side of a timed run: it verifies, samples, and verifies again.
#pragma once

#include "describe/suite.hpp"
#include "measure/roofline.hpp"
#include "measure/tuner.hpp"

namespace clwhy {

// One repetition of an entry. Only a comparison has a control, and the rest is about its treatment.
struct Measurement {
  std::vector<double> control;  // in seconds
  std::vector<double> treatment;
  Clock clock = Clock::events;
  bool distrusts_events = false;
  Verification verification;
  Selection selection;
  std::size_t control_way = 0;
  std::map<std::string, double> resources;
  std::optional<SecondLook> look;
  std::string wrong;  // why it does not verify, under times_wrong
  std::map<std::string, double> control_resources;
};

struct SamplingOptions {
  std::filesystem::path kernel_dir;
  TuningOptions tuning;
  std::optional<double> min_seconds;  // without it, a count of samples is followed whatever it costs
  bool times_wrong = false;
};

class Sampler {
 public:
  Sampler(const Device& device, Prober& prober, const Conditions& conditions, const SamplingOptions& options);

  // Throws Unsupported or Failure.
  Measurement measure(const Entry& entry, std::size_t count);

 private:
  [[nodiscard]] bool wants_more(const Series& series, bool is_comparison, std::size_t count) const;
  std::optional<SecondLook> look_again(const Case& variant, double seconds, Execution& execution);

  Prober& prober_;
  Conditions conditions_;
  std::optional<double> min_seconds_;
  Session session_;
  std::function<void()> flush_;
  const Entry* current_ = nullptr;
  std::vector<Ready> ready_;
};

}  // namespace clwhy
