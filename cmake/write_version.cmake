# Writes OUTPUT, the definitions of output/version.hpp, and leaves it untouched if they have not changed.
# Git would search the folders above too, and an unpacked archive can lie inside another repository.
execute_process(COMMAND git --git-dir=.git describe --always --dirty WORKING_DIRECTORY "${FOLDER}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[#include "output/version.hpp"

const char* const clwhy::kVersion = "@VERSION@";
const char* const clwhy::kCommit = "@commit@";
const char* const clwhy::kBuildType = "@BUILD_TYPE@";
]])
