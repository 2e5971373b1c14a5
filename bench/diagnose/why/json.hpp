#pragma once

#include "diagnose/why/diagnosis.hpp"

namespace clwhy::why {

// The file of --why_out.
std::string as_json(const std::vector<Diagnosis>& diagnoses, const DeviceInfo& device, bool is_complete);

}  // namespace clwhy::why
