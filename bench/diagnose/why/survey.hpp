// Gets to know a case before anything is rewritten: it reads the kernels, and traces those that take the
// time.
#pragma once

#include "diagnose/findings/finding.hpp"
#include "diagnose/why/lab/meter.hpp"
#include "diagnose/why/source/kernel_cache.hpp"

namespace clwhy::why {

// Adds the kernels and units to a subject that has its launches. Returns what it had to leave out.
std::vector<Remark> survey(Subject& subject, KernelCache& cache, Meter& meter, const FileTexts& changed = {});

}  // namespace clwhy::why
