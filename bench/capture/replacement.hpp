// What --try tells the layer: which kernels to replace, and how to launch the others in their place.
#pragma once

#include "capture/spool.hpp"

namespace clwhy::capture {

// Its value is a TrialRun's number. Without it, the layer captures.
constexpr const char* kTrialVariable = "CLWHY_TRY_RUN";
constexpr const char* kReplacementsFile = "replacements";  // in the spool

enum class TrialRun { verifying, without_change, with_change };

// Of each kernel, so many sizes are verified, and so many sets of sizes and scalar arguments.
constexpr std::uint64_t kMostSizesChecked = 64;
constexpr std::uint64_t kMostSetsChecked = 64;

// A name that the formulas use.
struct ReplacementValue {
  enum class Source { formula, global, local, scalar, local_bytes };

  std::string name;
  Source source = Source::formula;
  std::size_t index = 0;  // of the program's dimension or argument
  std::string formula;
  std::string type;                // of a scalar
  std::optional<double> built_in;  // the only value that the replacement is right for
};

struct ReplacementArgument {
  enum class Source { program, scalar, local_bytes, fixed };

  Source source = Source::program;
  std::size_t index = 0;  // of the program's argument
  std::string formula;
  std::string type;  // of a scalar
  std::vector<std::uint8_t> bytes;
};

// How the memory behind one of the program's arguments is compared.
struct Comparand {
  std::string name;
  std::string type = "uchar";
  std::size_t lanes = 1;
  bool is_output = false;
  bool is_scratch = false;
  double absolute = 0;
  double relative = 0;
  double typical = 0;
  std::string scalar_type;  // of an argument that is a number, for messages
};

struct Replacement {
  std::string kernel;   // the program's
  std::string program;  // the ID of its ProgramRecord
  std::vector<std::size_t> captured_local;
  std::vector<std::size_t> captured_offset;
  std::size_t captured_dimensions = 1;
  std::vector<Comparand> comparands;  // one for each of its parameters

  std::string new_kernel;
  std::string source;
  std::string options;
  std::vector<ReplacementValue> values;  // each can use those before it
  std::vector<ReplacementArgument> arguments;

  // Nothing where the program's own are kept.
  std::optional<std::vector<std::string>> global;
  std::optional<std::vector<std::string>> local;
  std::optional<std::vector<std::string>> global_offset;

  bool rounds_up = false;             // to whole groups
  bool needs_captured_local = false;  // its formulas may have that size worked into them
};

// The first launch of a kernel whose replacement gave other results.
struct MismatchRecord {
  std::uint64_t launch = 0;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::vector<std::uint8_t>> arguments;
  std::size_t argument = 0;  // whose memory differs
  bool is_overrun = false;   // the replacement wrote past its end
  std::size_t elements = 0;
  std::size_t wrong = 0;
  std::size_t first = 0;
  double got = 0;
  double expected = 0;
  double worst = 0;
  double worst_share = 0;
  double typical = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReplacementValue, name, source, index, formula, type, built_in)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReplacementArgument, source, index, formula, type, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparand, name, type, lanes, is_output, is_scratch, absolute, relative,
                                   typical, scalar_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Replacement, kernel, program, captured_local, captured_offset,
                                   captured_dimensions, comparands, new_kernel, source, options, values,
                                   arguments, global, local, global_offset, rounds_up, needs_captured_local)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MismatchRecord, launch, global, local, arguments, argument, is_overrun,
                                   elements, wrong, first, got, expected, worst, worst_share, typical)

inline std::filesystem::path mismatch_file(const std::filesystem::path& spool, std::size_t replacement) {
  return spool / "failures" / ("mismatch" + std::to_string(replacement));
}

}  // namespace clwhy::capture
