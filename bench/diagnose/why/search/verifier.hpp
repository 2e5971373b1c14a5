// Runs a candidate to see that it gives the original's results. Analysis comes first; this is the second line
// of defence.
#pragma once

#include "diagnose/why/lab/lab.hpp"
#include "diagnose/why/transforms/workshop.hpp"

namespace clwhy::why {

enum class Rigour {
  own_data,    // and other data too where the case's own is constant
  other_data,  // after its own
};

class Verifier {
 public:
  Verifier(const Subject& subject, const Baseline& baseline, Workshop& workshop, Lab& lab);

  // Why no change of the subject can be verified, or nothing.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

  // On any case of the subject's variant, whose launches the candidate turns from `original` into `changed`.
  // Returns what is wrong, or nothing. Throws Unsupported or a Failure if it cannot run.
  std::string wrongness(const Candidate& candidate, std::size_t index, const Launches& original,
                        const Launches& changed, Rigour rigour);

  // Whether it passed only because the original's sums are no more accurate.
  [[nodiscard]] bool has_excused(const Launches& changed) const {
    return std::ranges::count(excused_, changed) > 0;
  }

 private:
  bool sums_are_as_accurate(const Candidate& candidate, std::size_t index, const Launches& original,
                            const Launches& changed);

  const Subject& subject_;
  Workshop& workshop_;
  Lab& lab_;
  std::set<std::string> free_buffers_;
  bool has_constant_data_ = false;
  std::string obstacle_;
  std::vector<Launches> excused_;
};

// The buffers with first values that steer no address, no loop and no barrier in any launch.
std::set<std::string> free_buffers(const Subject& subject);

}  // namespace clwhy::why
