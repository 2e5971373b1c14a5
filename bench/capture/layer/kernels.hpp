// Keeps the arguments of each kernel object, which OpenCL does not give back.
#pragma once

#include "capture/layer/layer.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {

struct GivenArgument {
  enum class Kind { unseen, value, svm };

  Kind kind = Kind::unseen;
  ArgumentRecord record;  // its size and bytes
};

class Substitute;

struct KernelState {
  std::string name;
  std::string program;  // its record's ID, if it has source
  std::vector<GivenArgument> arguments;
  bool follows_svm_pointers = false;
  long references = 1;                     // the program's own
  std::shared_ptr<Substitute> substitute;  // under --try
};

Registry<cl_kernel, KernelState>& kernels();

// The argument has been given a value that the layer cannot follow.
void forget_argument(cl_kernel kernel, cl_uint index);

}  // namespace clwhy::capture
