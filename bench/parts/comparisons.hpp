// Comparisons that more than one fixture makes.
#pragma once

#include "describe/suite.hpp"

namespace clwhy {

// Why a tile that a group shares loses on a CPU.
constexpr const char* kTileOnCpu =
    "local memory is ordinary memory here, so a tile saves nothing, and its barrier splits the "
    "runtime's loop over work-items, which can keep that loop from being vectorised";

// A cause that lies in the banks of local memory, and so holds only where some were measured.
inline std::string if_banked(const Suite& suite, const std::string& cause) {
  return suite.device().gauge.banks > 0 ? cause : "";
}

// Which dimension of a launch has to run along the rows of an array.
Comparison dimension_comparison(Name name, Size size, Size group);

// Adds `rival` as a baseline, and the comparison tuned_vs_RIVAL with the same params.
void add_rival(Suite& suite, const Case& tuned, const Case& rival, const std::string& in_words);

}  // namespace clwhy
