// Everything that a finding or a remark can say, as fields. wording.hpp turns it into text.
// Counts such as `per_item` come from the simulator, and only estimates have them.
#pragma once

#include <variant>

#include "diagnose/findings/arithmetic_facts.hpp"
#include "diagnose/findings/launch_facts.hpp"
#include "diagnose/findings/memory_facts.hpp"
#include "diagnose/findings/restructuring_facts.hpp"

namespace clwhy {
namespace fact {

using Any =
    std::variant<WholeKernel, SomeLaunches, GroupShape, SwappedDimensions, TooFewGroups, ShortLaunches,
                 Barriers, Branches, DivergentBranches, DivergentLoop, BufferAccess, StridedAccess,
                 ArrayOfStructs, Gather, LocalArray, BankConflicts, PaddedRows, ConstantTable, PrivateArray,
                 Aliasing, ContendedAtomics, DoubleArithmetic, CheaperBuiltIns, CostlyOperations,
                 IntegerDivision, Denormals, StrictMath, RunTimeArguments, RolledLoops, Misaligned,
                 SplitVector, StoreInLoop, Reloads, RepeatedLoads, FloatDivision, SmallJob, SmallGroups,
                 LowOccupancy, IdleSample, IdleLanes, UpdatedInMemory, OneOutputEach, Untiled,
                 SerialReduction, LoopOverOutputs, LoopOrder, OversizedArray, SerialSum, LoneLoop,
                 WaitingLoads, FlatLaunch, ReloadedStores, RepeatedStores, ImageAccess, Loops, PlainBuiltIns>;

}  // namespace fact

// The members of so large a variant are slow to compile, so they are compiled once.
struct Facts : fact::Any {
  using fact::Any::Any;
  Facts();
  Facts(const Facts& other);
  Facts(Facts&& other) noexcept;
  Facts& operator=(const Facts& other);
  Facts& operator=(Facts&& other) noexcept;
  ~Facts();

  bool operator==(const Facts& other) const;
};

// Whether both are about the same thing in the source, whatever was measured of it and whichever fix is
// offered.
bool have_one_subject(const Facts& one, const Facts& other);

// The buffer or array that they are about; empty if there is none.
std::string buffer_of(const Facts& facts);

// Appends the `items` of facts that list several things of one kind. Other facts stay as they are.
void add_items(Facts& facts, const Facts& more);

}  // namespace clwhy
