// A diagnosis in words.
#pragma once

#include "diagnose/why/diagnosis.hpp"

namespace clwhy::why {

// `patch_hint` follows the fixes, if there are any.
std::string as_text(const Diagnosis& diagnosis, const std::string& device, const std::string& patch_hint);

}  // namespace clwhy::why
