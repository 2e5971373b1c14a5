// Holds a buffer against what it should be.
#pragma once

#include "run/value_differences.hpp"
#include "run/workspace.hpp"

namespace clwhy {

Differences differences(Storage& storage, const Buffer& buffer, Workspace& workspace, Tolerance tolerance,
                        const LaneScales& scales, const std::vector<Padding>& paddings);

}  // namespace clwhy
