// What can be known of a kernel's instructions before they run, and where their counts are kept.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "diagnose/explain/counts.hpp"

namespace llvm {
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace clwhy {

struct Loop;

enum class Flow { straight, branch, call, leave };

// What a pointer operand points into.
struct Target {
  unsigned address_space = 0;
  std::string name;
  bool is_gather = false;
  bool is_member = false;
  bool is_table = false;          // an array in the source
  bool is_indexed = false;        // a private array that some instruction indexes at run time
  std::size_t element_bytes = 0;  // of an array
  std::size_t row_bytes = 0;      // of one with several dimensions
};

// A Use, while it is being counted.
struct Tally {
  Use use;
  const Target* target = nullptr;
  std::vector<std::vector<Touch>> samples;  // a few requests to local memory
  double first_groups_sectors = 0;
  double shared_sectors = 0;

  // Atomics by cache line.
  std::unordered_map<std::size_t, double> in_this_group;
  std::unordered_map<std::size_t, double> in_earlier_groups;
  double colliding_pairs = 0;
  double all_pairs = 0;
};

struct Site {
  SourceLine place;
  Flow flow = Flow::straight;
  const Loop* loop = nullptr;
  bool starts_loop = false;

  // Of a warp's lanes, those of the lowest rank run first, so that the others wait where they will meet.
  int rank = 0;
  int rank_on_repeat = 0;  // for a lane that comes back to a loop's start: after all of the loop's body

  Counts each;  // what one lane adds; `instructions` is 0 for what a GPU does not execute
  Operation operation = kPlain;
  double operations = 0;

  std::vector<Target> targets;  // the one that is written comes first
  std::size_t access_bytes = 1;
  std::size_t value_bytes = 1;
  std::size_t copied_bytes = 0;    // the element of an asynchronous copy
  std::uint64_t unused_words = 0;  // a bit for each, of a vector that is loaded whole
  double wait = 0;                 // its share of the round trips of its block
  bool gives_index = false;
  bool gives_condition = false;

  Counts counts;
  std::map<std::pair<Space, Direction>, Tally> tallies;
};

using Sites = std::unordered_map<const llvm::Instruction*, Site>;

// Without the mangling; empty if it is no call.
std::string_view callee_name(const llvm::Value& value);

class Code {
 public:
  Site& site(const llvm::Instruction* instruction);
  [[nodiscard]] std::map<SourceLine, Counts> counts_by_line() const;

  // In the order of the code.
  [[nodiscard]] std::vector<Tally*> tallies();

 private:
  void learn(const llvm::Function& function);

  Sites sites_;
  std::vector<Site*> in_order_;
  std::vector<std::shared_ptr<const Loop>> loops_;
};

}  // namespace clwhy
