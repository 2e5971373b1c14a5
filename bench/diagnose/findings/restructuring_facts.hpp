// What can be said about how a kernel divides its work, and about what a fix asks of the host.
#pragma once

#include "diagnose/findings/memory_facts.hpp"

namespace clwhy::fact {

struct UpdatedInMemory {
  std::vector<std::string> items;  // the buffers
  bool operator==(const UpdatedInMemory&) const = default;
};

struct WaitingLoads {
  std::vector<std::string> buffers;
  std::size_t iterations = 0;  // whose loads the fix makes together
  bool operator==(const WaitingLoads&) const = default;
};

struct FlatLaunch {
  std::string kernel;
  bool operator==(const FlatLaunch&) const = default;
};

struct ReloadedStores {
  std::vector<std::string> buffers;
  bool operator==(const ReloadedStores&) const = default;
};

struct OneOutputEach {
  std::string kernel;
  std::vector<std::size_t> outputs;  // of the fix, per work-item
  bool shares_loads = false;
  std::size_t narrowest = 0;  // of its accesses, in bytes
  bool are_groups = false;    // the outputs are whole groups
  bool operator==(const OneOutputEach&) const = default;
};

struct Untiled {
  std::string kernel;
  std::vector<BufferAccess> accesses;
  bool is_shared = false;
  bool is_across_rows = false;
  bool operator==(const Untiled&) const = default;
};

struct SerialReduction {
  std::string kernel;
  std::size_t parts = 0;
  std::size_t work_items = 0;
  std::vector<BufferAccess> walked;  // each work-item along a row of its own
  bool operator==(const SerialReduction&) const = default;
};

struct LoopOverOutputs {
  std::string kernel;
  std::size_t work_items = 0;
  std::vector<BufferAccess> wasteful;
  bool operator==(const LoopOverOutputs&) const = default;
};

struct LoopOrder {
  std::string outer;
  std::string inner;
  bool operator==(const LoopOrder&) const = default;
};

struct OversizedArray {
  std::string array;
  std::size_t bytes = 0;
  std::size_t used_bytes = 0;
  bool operator==(const OversizedArray&) const = default;
};

struct SerialSum {
  std::string kernel;
  bool operator==(const SerialSum&) const = default;
};

struct LoneLoop {
  std::string kernel;
  bool operator==(const LoneLoop&) const = default;
};

// Sizes are formulas of the old launch's.
struct HostChange {
  struct Added {
    std::string name;
    std::string type;  // empty for local memory, whose value is its size in bytes
    std::string value;
  };

  std::string kernel;  // empty where only the options change
  std::string new_kernel;
  std::vector<std::string> old_global;
  std::vector<std::string> global;
  std::vector<std::string> local;  // empty if it stays
  std::vector<std::size_t>
      group;  // in its place: everywhere if the launch is rounded up, else where it divides
  bool rounds_up = false;
  std::vector<Added> arguments;
  std::vector<std::string> options;
  std::vector<std::string> conditions;  // on the old launch
};

}  // namespace clwhy::fact
