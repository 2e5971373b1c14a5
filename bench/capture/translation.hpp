// A saved launch in the terms of an experiment file.
#pragma once

#include "capture/spool.hpp"
#include "draft/signatures.hpp"

namespace clwhy::capture {

struct Saved {
  Launch source;  // the file, the kernel and the options
  LaunchRecord record;
  std::filesystem::path take;
  Signature signature;
  std::size_t calls = 0;
};

struct DataMove {
  std::filesystem::path from;
  std::string name;
  std::size_t bytes = 0;  // of whole elements
};

struct Translation {
  std::string text;
  std::vector<DataMove> data;
};

// With `poisons_outputs`, those that the kernel never reads get no fill. Throws Unsupported with the reason.
Translation translate(const Saved& saved, bool poisons_outputs);

}  // namespace clwhy::capture
