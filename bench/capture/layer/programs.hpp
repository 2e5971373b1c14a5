// Keeps the source of each program, and follows a binary back to it.
#pragma once

#include "capture/layer/layer.hpp"

namespace clwhy::capture {

// Its record's ID in the spool, or nothing if no process of the capture has built it from source.
std::string record_of(cl_program program);

// Nothing unless it was made from a binary.
std::string binary_digest_of(cl_program program);

std::vector<cl_device_id> devices_of(cl_program program);
std::string build_log(cl_program program, cl_device_id device);

}  // namespace clwhy::capture
