#pragma once

#include <filesystem>
#include <string>

namespace clwhy::why {

// From the file on disk to this text, for `patch -p1` in the folder that `name` starts from.
std::string unified_diff(const std::filesystem::path& file, const std::string& name, const std::string& text);

}  // namespace clwhy::why
