// What can be known of a kernel without running it.
#pragma once

#include "run/parameters.hpp"
#include "run/types.hpp"
#include "run/watchdog.hpp"

namespace clwhy {

struct Inspected {
  KernelParameter declared;
  std::optional<Lanes> lanes;  // of the value, or of what a pointer points to; nothing for a struct
  std::size_t bytes = 0;       // of that
  bool loads = true;  // through a pointer or an image. Without an analysis, whatever the qualifiers allow.
  bool stores = true;
  bool steers = false;          // what it points to can feed an address or, if integers, a loop's bound
  bool needs_positive = false;  // negative values in it give NaNs
};

struct Signature {
  std::string kernel;
  std::vector<Inspected> parameters;
  std::vector<std::size_t> required_group;  // three sides, or none
  bool is_analysed = false;                 // with libclang
  std::size_t dimensions = 1;               // that it asks for ids in
  bool is_elementwise =
      false;  // it has no loop, and each work-item reaches one and the same element of all buffers
};

// Of the launch's kernel, or of all in its file if it names none. Throws a Failure if that does not build.
std::vector<Signature> signatures_in(const Launch& source, const std::string& wanted_device,
                                     watchdog::Limits limits);

}  // namespace clwhy
