// Gets to know a case before anything is rewritten: it reads the kernels, and traces those that take the
// time.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/lab/meter.hpp"

namespace clwhy::why {

// Reads each kernel once.
class KernelCache {
 public:
  KernelCache(Lab& lab, std::filesystem::path kernel_dir) : lab_(lab), files_(std::move(kernel_dir)) {}

  // Both throw Unsupported or a Failure.
  std::shared_ptr<const Kernel> kernel_of(const Launch& launch);
  Sources sources_of(const Launch& launch);

 private:
  MacroProbe probe_for(const Launch& launch);

  Lab& lab_;
  KernelFiles files_;
  Parser parser_;
  std::map<std::string, std::shared_ptr<const Program>> programs_;
  std::map<std::pair<const Program*, std::vector<std::size_t>>, std::shared_ptr<const Kernel>> kernels_;
};

// Adds the kernels and units to a subject that has its launches. Returns what it had to leave out.
std::vector<Remark> survey(Subject& subject, KernelCache& cache, Meter& meter);

}  // namespace clwhy::why
