// --why after a capture: one diagnosis for each kernel that matters, in one file of findings and one patch.
#pragma once

#include "capture/profile.hpp"
#include "capture/request.hpp"

namespace clwhy::capture {

// Returns the status of the first diagnosis that fails. Throws a Failure if there is no experiment.
int diagnose_kernels(const Profile& profile, const CaptureRequest& request);

}  // namespace clwhy::capture
