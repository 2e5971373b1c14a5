// What can be said about a kernel's use of memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/request_cost.hpp"

namespace clwhy::fact {

enum class AccessKind { loads, stores, updates };

struct BufferAccess {
  AccessKind kind = AccessKind::loads;
  std::vector<std::string> buffers;  // several, if one pointer reaches them all
  auto operator<=>(const BufferAccess&) const = default;
};

struct StridedAccess {
  enum class Spread {
    own_stretches,
    interleaved_fields,
    across_rows,
    grid_stride,    // a work-item's next element lies a whole launch further on
    fixed_in_loop,  // a work-item keeps to one element
    irregular,
  };
  BufferAccess access;
  std::size_t stride = 0;              // in bytes; 0 if there is no regular one
  std::optional<RequestCost> sectors;  // none on a CPU
  Spread spread = Spread::across_rows;
  bool operator==(const StridedAccess&) const = default;
};

struct ArrayOfStructs {
  BufferAccess access;
  std::size_t stride = 0;
  std::optional<RequestCost> sectors;
  bool is_struct = true;               // or else a vector
  std::optional<double> unused_share;  // of the bytes moved, where it is large
  bool operator==(const ArrayOfStructs&) const = default;
};

struct Gather {
  BufferAccess access;
  std::optional<RequestCost> sectors;
  bool operator==(const Gather&) const = default;
};

struct Misaligned {
  BufferAccess access;
  RequestCost sectors;
  std::size_t sector_bytes = 0;
  bool operator==(const Misaligned&) const = default;
};

// For want of alignment, it moves one member at a time.
struct SplitVector {
  BufferAccess access;
  RequestCost cost;
  bool is_global = true;
  bool operator==(const SplitVector&) const = default;
};

struct StoreInLoop {
  std::string array;
  double per_item = 0;
  bool operator==(const StoreInLoop&) const = default;
};

// Of the same elements, in every iteration of a loop.
struct Reloads {
  std::string array;
  bool operator==(const Reloads&) const = default;
};

// By different warps.
struct RepeatedLoads {
  std::string array;
  double per_byte = 0;
  bool operator==(const RepeatedLoads&) const = default;
};

struct RepeatedStores {
  BufferAccess access;
  double per_element = 1;
  bool by_one_work_item = false;
  std::size_t dimension = 0;  // of the launch, which the fix shortens
  std::size_t factor = 0;
  bool keeps_the_first = false;  // of its work-items, or else one of every `factor`
  bool operator==(const RepeatedStores&) const = default;
};

struct ImageAccess {
  BufferAccess access;
  double per_item = 0;
  bool on_cpu = false;
  bool operator==(const ImageAccess&) const = default;
};

struct LocalArray {
  std::string array;
  bool operator==(const LocalArray&) const = default;
};

struct Conflict {
  double ways = 1;
  std::vector<AccessKind> kinds;
  RequestCost passes;
  bool operator==(const Conflict&) const = default;
};

struct BankConflicts {
  std::string array;
  Conflict conflict;
  bool is_indexed_by_data = false;
  bool operator==(const BankConflicts&) const = default;
};

struct PaddedRows {
  std::string array;
  std::optional<Conflict> conflict;  // none on a device without banks
  std::size_t from = 0;              // elements per row
  std::size_t to = 0;
  double ways_left = 1;
  bool operator==(const PaddedRows&) const = default;
};

struct ConstantTable {
  enum class Move { make_global, copy_to_local, pass_as_buffer };
  std::string array;
  double addresses = 1;  // that one warp reads at once
  Move move = Move::make_global;
  bool operator==(const ConstantTable&) const = default;
};

struct PrivateArray {
  enum class Replacement { selects, local_memory, shifted_ring };
  std::string array;
  Replacement replacement = Replacement::selects;
  double per_item = 0;  // accesses
  bool operator==(const PrivateArray&) const = default;
};

struct Aliasing {
  std::vector<std::string> pointers;
  bool operator==(const Aliasing&) const = default;
};

struct ContendedAtomics {
  std::string array;
  bool is_global = true;
  std::vector<std::string> functions;
  double per_item = 0;
  double sharing = 0;  // the cache lines that global ones share, or 0; the lanes that meet in local ones
  bool is_privatised = false;  // by the fix
  bool operator==(const ContendedAtomics&) const = default;
};

}  // namespace clwhy::fact
