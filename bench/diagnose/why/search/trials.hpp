// What the search for fixes asks of the world, so that a test can give it made-up steps and times.
#pragma once

#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/search/verifier.hpp"

namespace clwhy::why {

// Its functions throw Unsupported, with a reason that is fit to print.
class Trials {
 public:
  virtual ~Trials() = default;

  [[nodiscard]] virtual std::span<const Transform* const> transforms() const = 0;
  [[nodiscard]] virtual std::size_t units() const = 0;
  // Whether the unit takes enough of the time, once the case is so much faster.
  [[nodiscard]] virtual bool matters(std::size_t unit, double speedup) const = 0;
  [[nodiscard]] virtual std::vector<std::size_t> launches_of(std::size_t unit) const = 0;

  virtual std::vector<Offer> offers(const Transform& transform, const Candidate& candidate,
                                    std::size_t unit) = 0;
  virtual Candidate after(const Candidate& candidate, const Step& step) = 0;
  virtual Candidate flattened(std::size_t unit, const std::string& reason) = 0;
  [[nodiscard]] virtual std::vector<fact::HostChange> host_changes(const Candidate& candidate) const = 0;

  // Of the whole case, from pairs of runs with the rival. A candidate with no steps is the original.
  virtual Speedup gain_over(const Candidate& rival, const Candidate& candidate, Effort effort) = 0;
  Speedup speedup(const Candidate& candidate, Effort effort) { return gain_over({}, candidate, effort); }

  // What is wrong with its outputs, or nothing.
  virtual std::string wrongness(const Candidate& candidate, Rigour rigour) = 0;
  [[nodiscard]] virtual std::string unverifiable() const = 0;

  // If not, a candidate with this gain is verified only once it has won.
  [[nodiscard]] virtual bool is_quick_to_verify(double speedup) const = 0;

  // False once the rest is needed to confirm what has been found.
  [[nodiscard]] virtual bool has_time() const = 0;
};

class DeviceTrials : public Trials {
 public:
  DeviceTrials(const Subject& subject, Workshop& workshop, Meter& meter, Verifier& verifier, Lab& lab)
      : subject_(subject), workshop_(workshop), meter_(meter), verifier_(verifier), lab_(lab) {}

  [[nodiscard]] std::span<const Transform* const> transforms() const override { return all_transforms(); }
  [[nodiscard]] std::size_t units() const override { return subject_.units.size(); }
  [[nodiscard]] bool matters(std::size_t unit, double speedup) const override {
    return !subject_.units.at(unit).is_minor || subject_.units[unit].share * speedup >= kSmallestShare;
  }
  [[nodiscard]] std::vector<std::size_t> launches_of(std::size_t unit) const override;

  std::vector<Offer> offers(const Transform& transform, const Candidate& candidate,
                            std::size_t unit) override;
  Candidate after(const Candidate& candidate, const Step& step) override;
  Candidate flattened(std::size_t unit, const std::string& reason) override;
  [[nodiscard]] std::vector<fact::HostChange> host_changes(const Candidate& candidate) const override;

  Speedup gain_over(const Candidate& rival, const Candidate& candidate, Effort effort) override;
  std::string wrongness(const Candidate& candidate, Rigour rigour) override;
  [[nodiscard]] std::string unverifiable() const override { return verifier_.obstacle(); }
  [[nodiscard]] bool is_quick_to_verify(double speedup) const override {
    return meter_.can_afford_whole_runs(speedup);
  }
  [[nodiscard]] bool has_time() const override;

 private:
  Launches launches(const Candidate& candidate, Effort effort = Effort::confirm);

  const Subject& subject_;
  Workshop& workshop_;
  Meter& meter_;
  Verifier& verifier_;
  Lab& lab_;
  std::vector<std::tuple<Launches, Rigour, std::string>> verdicts_;
};

}  // namespace clwhy::why
