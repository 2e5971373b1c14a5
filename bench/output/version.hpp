// The build generates the definitions.
#pragma once

namespace clwhy {

extern const char* const kVersion;
extern const char* const kCommit;
extern const char* const kBuildType;

}  // namespace clwhy
