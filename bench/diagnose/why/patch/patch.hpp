// Writes the fixes into the user's own files, and runs those files to see that they are right and faster.
#pragma once

#include "diagnose/why/search/sequences.hpp"
#include "select/case_request.hpp"

namespace clwhy::why {

// The best sequence of fixes for one case.
struct Remedy {
  Subject subject;
  Baseline baseline;
  Ladder ladder;
};

struct Patch {
  std::string diff;
  std::filesystem::path folder;    // to apply it in
  std::vector<std::string> notes;  // what it gains, what the host must do, and what it leaves out
  std::map<std::size_t, std::optional<Combination>> held;  // by case, where that is not its whole remedy
};

// The lab's cases include all of the experiment's. From `first_at_check_sizes` on, they have the values of
// its [check] table.
struct PatchBench {
  const std::vector<Case>& cases;
  std::size_t first_at_check_sizes;
  KernelCache& cache;
  Lab& lab;
};

// Of the kernels' files alone, by the names that reports give them.
std::string source_diff(const Subject& subject, FileTexts changed);

Patch make_patch(const CaseRequest& request, std::vector<Remedy> remedies, const PatchBench& bench);

}  // namespace clwhy::why
