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

// What a patch gains, what the host must do, or what the patch leaves out.
struct PatchNote {
  std::string text;
  bool is_for_host = false;
};

struct Patch {
  std::string diff;
  std::filesystem::path folder;  // to apply it in
  std::vector<PatchNote> notes;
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
