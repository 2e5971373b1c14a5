// What the wording files share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/findings/wording.hpp"

namespace clwhy::fact {

// "a, b and c", each once.
std::string listed(const std::vector<std::string>& names);

template <class Item, class Name>
std::string listed(const std::vector<Item>& items, Name name_of) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name_of);
  return listed(names);
}

// "loads of a"
std::string access_text(const BufferAccess& access);

// In wording_memory.cpp.
Words words(const BufferAccess& fact);
Words words(const StridedAccess& fact);
Words words(const ArrayOfStructs& fact);
Words words(const Gather& fact);
Words words(const RepeatedStores& fact);
Words words(const ImageAccess& fact);
Words words(const LocalArray& fact);
Words words(const BankConflicts& fact);
Words words(const PaddedRows& fact);
Words words(const ConstantTable& fact);
Words words(const PrivateArray& fact);
Words words(const Aliasing& fact);
Words words(const ContendedAtomics& fact);

// In wording_arithmetic.cpp.
Words words(const DoubleArithmetic& fact);
Words words(const CheaperBuiltIns& fact);
Words words(const CostlyOperations& fact);
Words words(const PlainBuiltIns& fact);
Words words(const IntegerDivision& fact);
Words words(const Denormals& fact);
Words words(const StrictMath& fact);
Words words(const RunTimeArguments& fact);
Words words(const RolledLoops& fact);

// In wording_restructuring.cpp.
Words words(const UpdatedInMemory& fact);
Words words(const WaitingLoads& fact);
Words words(const FlatLaunch& fact);
Words words(const ReloadedStores& fact);
Words words(const OneOutputEach& fact);
Words words(const Untiled& fact);
Words words(const SerialReduction& fact);
Words words(const LoopOverOutputs& fact);
Words words(const LoopOrder& fact);
Words words(const OversizedArray& fact);
Words words(const SerialSum& fact);
Words words(const LoneLoop& fact);

// In wording_launch.cpp.
Words words(const WholeKernel& fact);
Words words(const SomeLaunches& fact);
Words words(const GroupShape& fact);
Words words(const SwappedDimensions& fact);
Words words(const TooFewGroups& fact);
Words words(const ShortLaunches& fact);
Words words(const Barriers& fact);
Words words(const Branches& fact);
Words words(const Loops& fact);
Words words(const DivergentBranches& fact);
Words words(const DivergentLoop& fact);

// In wording_estimates.cpp. They quote the counts, and offer every fix that may apply, since none was tried.
Words estimate_words(const Facts& facts);

}  // namespace clwhy::fact
