// A loop that strides by the launch's size shares its iterations among however many work-items there are.
#pragma once

#include "diagnose/why/transforms/transform.hpp"

namespace clwhy::why {

const Node* grid_stride_loop(const Kernel& kernel, const Values& values);

// Throws Unsupported unless the kernel does nothing but run such a loop, whose iterations are independent.
void require_any_launch_size(const Workpiece& piece);

// Throws a Preparation that gives each iteration of such a kernel a work-item, if the arguments tell how
// many there are.
void need_no_grid_stride(const Workpiece& piece);

}  // namespace clwhy::why
