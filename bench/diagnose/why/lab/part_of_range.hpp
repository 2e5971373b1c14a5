// The first groups of a long launch, which stand for all of them while rewrites are screened.
#pragma once

#include "describe/setup.hpp"
#include "run/kernel_files.hpp"

namespace clwhy::why {

struct PartOfRange {
  Launch launch;
  double share = 1;  // of the work-groups
};

// About one in `parts`, or more if the device would not be full. The kernel is still told the whole size.
PartOfRange part_of_range(Launch launch, std::size_t parts, const DeviceInfo& device,
                          const KernelFiles& files);

}  // namespace clwhy::why
