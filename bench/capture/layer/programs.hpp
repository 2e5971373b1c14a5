// Keeps the source of each program, and follows a binary back to it.
#pragma once

#include "capture/layer/layer.hpp"

namespace clwhy::capture {

// Its record's ID in the spool, or nothing if no process of the capture has built it from source.
std::string record_of(cl_program program);

}  // namespace clwhy::capture
