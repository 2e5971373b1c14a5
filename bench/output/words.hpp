// Where a row's facts become text. The keywords that start a label are public, and keep their spelling.
#pragma once

#include "measure/row.hpp"

namespace clwhy {

std::string keyword(Verdict verdict);
std::string keyword(Bound bound);
std::string keyword(Residency residency);
std::string keyword(Clock clock);
std::string keyword(CaseRole role);
std::string keyword(AxisKind kind);

// At least three significant digits, and never an exponent.
std::string figure(double value);

// In the unit that suits it: "125 ms".
std::string duration_text(double seconds);

// "memory-bound, not cached"
std::string bound_text(const Placement& placement);

// "1.55× faster", or the verdict with the ratio of the times where it is neither.
std::string difference_text(const Ratio& ratio);

// "[1.54, 1.56]", in the same terms.
std::string interval_text(const Ratio& ratio);

std::string drift_text(const Drift& drift);

// What a reader must know before trusting the row, and which ways of a library ran.
std::vector<std::string> caveats_of(const Entry& entry, const Row& row);

// Those, after what the fixture and the tuning say.
std::vector<std::string> notes_of(const Entry& entry, const Row& row);

std::string wrong_text(const Row& row);
std::string label_of(const Entry& entry, const Row& row);

// For results, which are shared. A compiler's log names its own files, and whatever the user's includes name.
std::string without_folders(const std::string& message);

}  // namespace clwhy
