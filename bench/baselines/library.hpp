// What the module of one library gives the program. A job that the library does not do stays null.
#pragma once

#include "describe/case.hpp"
#include "parts/image.hpp"

namespace clwhy {

struct Library {
  Peer (*transpose)(Size) = nullptr;
  Peer (*convolution)(const Image&) = nullptr;
  Peer (*box_blur)(const Image&) = nullptr;
  Peer (*truncating_box_blur)(const Image&) = nullptr;
};

// Each module defines it.
extern "C" const Library clwhy_library;

}  // namespace clwhy
