// Takes steps on the candidates of one case. Each result is parsed again before the next step sees it.
#pragma once

#include "diagnose/why/source/kernel_cache.hpp"
#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

class Workshop {
 public:
  Workshop(const Subject& subject, KernelCache& cache) : subject_(subject), cache_(cache) {}

  // None for a unit whose kernel an earlier unit has too, since a step reaches every launch of its kernel.
  std::vector<Offer> offers(const Transform& transform, const Candidate& candidate, std::size_t unit);

  // Throws Unsupported, with the reason.
  Candidate after(const Candidate& candidate, const Step& step);

  // For a step that is Unwritable: the unit's source as this build sees it, with no macro and no #if left.
  Candidate flattened(std::size_t unit, const std::string& reason);

  // One entry for each kernel whose launch changes, and one for the build options.
  [[nodiscard]] std::vector<fact::HostChange> host_changes(const Candidate& candidate) const;

  // Its files, with a comment above each kernel on what the host must do and on what may change.
  FileTexts annotated(const Candidate& candidate);

  // Any case of the same variant, at the launches' positions in its file.
  std::vector<Launch> launches_of(const Candidate& candidate, std::vector<Launch> launches);

  // The subject's launches for a first timing. In a file of many kernels, each changed one is built alone.
  std::vector<Launch> launches_to_screen(const Candidate& candidate);

  [[nodiscard]] const Relaunch* relaunch_of(const Candidate& candidate, const Launch& launch) const;

 private:
  using Work = std::function<void(const Workpiece&, Draft&)>;

  [[nodiscard]] std::size_t first_launch_like(const Launch& launch) const;
  Workpiece workpiece(const Candidate& candidate, std::size_t unit);
  Candidate with_remainders(Candidate candidate);
  Candidate with_plain_loops(const Candidate& candidate, std::size_t unit);
  Candidate worked_on(Candidate candidate, std::size_t unit, const Work& work, int& preparations_left);

  const Subject& subject_;
  KernelCache& cache_;
};

}  // namespace clwhy::why
