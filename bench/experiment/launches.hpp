#pragma once

#include "experiment/sweep.hpp"

namespace clwhy {

// With every repeat written out.
std::vector<Launch> launches_at(const Experiment& experiment, const VariantSpec& variant,
                                const SweepPoint& point);

}  // namespace clwhy
