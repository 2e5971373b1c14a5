// A replacement of --try, built in one of the program's contexts.
#pragma once

#include <span>

#include "capture/board.hpp"
#include "capture/layer/kernels.hpp"
#include "capture/replacement.hpp"

namespace clwhy::capture {

TrialRun trial_run();
const std::vector<Replacement>& replacements();

struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> offset;

  bool operator==(const Range&) const = default;
};

// The replacement's launch, for one of the program's.
struct Refit {
  Range range;
  std::vector<std::optional<ArgumentRecord>> arguments;  // nothing for one that is the program's
};

// Throws the reason if the replacement does not fit the launch.
Refit refit(const Replacement& replacement, const Range& range, const std::vector<GivenArgument>& given);

class Substitute {
 public:
  // Builds it for the devices of the program that it replaces a kernel of.
  Substitute(std::size_t index, cl_program original);

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const Replacement& replacement() const { return replacements()[index_]; }
  [[nodiscard]] TrialTally& tally() const;
  [[nodiscard]] bool stands_for(std::size_t index, cl_program original) const;

  // `given` are the arguments of the program's kernel. Throws the reason if the replacement does not fit, or
  // the driver refuses it.
  cl_event launch(cl_command_queue queue, const Range& range, const std::vector<GivenArgument>& given,
                  std::span<const cl_event> awaited);

  // The same without a launch.
  void require_fit(const Range& range, const std::vector<GivenArgument>& given) const;

 private:
  // A kernel object serves one launch at a time, and remembers what the formulas gave for the last.
  struct Instance {
    std::shared_ptr<_cl_kernel> kernel;
    Range range;
    std::uint64_t scalars = 0;  // a hash of those that the formulas use
    Refit refitted;
  };

  Instance take_instance();

  std::size_t index_;
  cl_context context_;
  std::vector<cl_device_id> devices_;
  std::shared_ptr<_cl_program> program_;
  std::string failure_;
  std::mutex mutex_;
  std::vector<Instance> idle_;
};

// Null unless the kernel has the name and the source of a captured one. The first call builds it.
std::shared_ptr<Substitute> substitute_for(const KernelState& kernel, cl_program program);

}  // namespace clwhy::capture
