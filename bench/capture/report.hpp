// A profile as text and as JSON.
#pragma once

#include "capture/command.hpp"
#include "capture/profile.hpp"

namespace clwhy::capture {

struct AccountLine {
  std::string key;
  std::string title;
  double seconds = 0;
  std::vector<std::string> details;
};

std::vector<AccountLine> account_lines(const Profile& profile);
std::string incompleteness_text(const ExtensionUse& use);

std::string as_text(const Profile& profile, const Ended& ended);
std::string as_json(const Profile& profile, const Ended& ended);

}  // namespace clwhy::capture
