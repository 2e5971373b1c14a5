// What all workloads share. Their tunable parameters list the values that --tune tries, after a default that
// was chosen by timing.
#pragma once

#include "describe/suite.hpp"

namespace clwhy {

constexpr std::size_t kGpuVectorFloats = 4;  // in the widest access, 16 bytes
constexpr std::size_t kSectorFloats = 8;     // in a GPU's 32-byte sector
constexpr std::size_t kCpuVectorLanes = 16;  // the tuned CPU kernels work on float16, which is a cache line

constexpr Size kSquareGroup{16, 16};  // 256 work-items, which most devices allow
constexpr Size kOneItem{1, 1};        // the group of a tuned CPU kernel, which vectorises by itself

// AVX-512 has 32, and AVX2 and SSE 16.
inline std::size_t vector_registers(const Setup& setup) { return setup.lanes() == kCpuVectorLanes ? 32 : 16; }

// A case of one launch, whose group is not in its name.
Case launching(Name name, ProblemPtr problem, Launch launch);

// The define that tells a kernel whether rows end inside one of its stores of `elements`.
Define ragged(std::size_t width, std::size_t elements);

// Whether a kernel may use NVIDIA's inline assembly.
Define has_ptx(const Setup& setup);

constexpr std::size_t kRegistersOfAUnit = 65536;

// How a GPU runs an image that is cut into bands of rows.
struct Waves {
  std::size_t across;         // work-items or groups in a band
  std::size_t at_once;        // of those, on the whole device
  std::size_t start_in_rows;  // what a band costs besides its own rows
  std::size_t most_rows = SIZE_MAX;
};

// The rows of a band, such that the bands come in whole waves, and in as few as will do.
std::size_t band_rows(const Waves& waves, std::size_t height);

// Whether to use streaming stores of `elements`. They need rows of whole stores.
Parameter streaming(std::size_t width, std::size_t elements);

// Adds a copy that moves as many bytes as `tuned` has to, and their comparison.
void add_copy(Suite& suite, const Case& tuned, double useful_bytes);

// A fixture's own variants, then `tuned` and the baselines that several workloads have.
std::vector<VariantInfo> with_common_variants(std::vector<VariantInfo> own, std::string tuned);

// The library baselines, in words.
constexpr const char* kNpp = "NPP";
constexpr const char* kOpenCvOnHost = "OpenCV on all host cores";
constexpr const char* kOpenCvOnDevice = "OpenCV's OpenCL kernels";
constexpr const char* kEigen = "Eigen on all host cores";

}  // namespace clwhy
