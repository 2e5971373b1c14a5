// A diagnosis in words.
#pragma once

#include "diagnose/why/diagnosis.hpp"

namespace clwhy::why {

// What limits the case, as far as it was measured.
std::string limit_text(const Diagnosis& diagnosis);

// `patch_hint` follows the fixes, if there are any.
std::string as_text(const Diagnosis& diagnosis, const std::string& device, const std::string& patch_hint);

}  // namespace clwhy::why
