// A profile as text and as JSON.
#pragma once

#include "capture/command.hpp"
#include "capture/profile.hpp"

namespace clwhy::capture {

std::string as_text(const Profile& profile, const Ended& ended);
std::string as_json(const Profile& profile, const Ended& ended);

}  // namespace clwhy::capture
