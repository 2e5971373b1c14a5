// What the layer leaves for --capture, in a folder that all of the program's processes share:
//
//   started                             a loader has loaded the layer
//   transfers, builds, saved            Tally
//   programs/ID                         ProgramRecord
//   binaries/HASH                       the ID of the program that a binary came from
//   kernels/NAME/tally, reason          Tally; why a launch was not saved
//   kernels/NAME/SHAPE/tally            Tally of the launches with one program and one size
//   kernels/NAME/SHAPE/TAKE/launch      LaunchRecord, beside N.before and N.after for each of its memories
#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "support/json.hpp"

namespace clwhy::capture {

constexpr const char* kSpoolVariable = "CLWHY_CAPTURE_SPOOL";
constexpr const char* kFilterVariable = "CLWHY_CAPTURE_FILTER";
constexpr const char* kPlatformsVariable = "CLWHY_CAPTURE_PLATFORMS";  // their names in order, one to a line
constexpr const char* kLimitVariable = "CLWHY_CAPTURE_LIMIT";          // in MiB, for one launch

// All snapshots together may take so many times that limit.
constexpr std::uint64_t kLimitsInAll = 8;

// It is mapped from a file, so that it is right however a process ends. Its size is fixed.
struct Tally {
  using Counter = std::atomic<std::uint64_t>;
  static constexpr int kBinsPerOctave = 64;

  Counter calls;
  Counter timed_calls;
  Counter nanoseconds;
  std::array<Counter, 44 * kBinsPerOctave> bins;  // calls by the logarithm of their time

  // What decides which launches are saved.
  Counter takes;
  Counter last_nanoseconds;
  Counter largest;  // of what has been saved: a kernel's work-items, a shape's nanoseconds
  Counter values;   // a hash of the arguments in the last take
  Counter bytes;

  void add_time(std::uint64_t time) {
    ++timed_calls;
    nanoseconds += time;
    last_nanoseconds = time;
    const auto bin = static_cast<std::size_t>(std::log2(static_cast<double>(time) + 1) * kBinsPerOctave);
    ++bins[std::min(bin, bins.size() - 1)];
  }
};

struct ProgramRecord {
  std::string source;
  std::string options;
  std::map<std::string, std::string> headers;  // by the plain file name that the source now has for each
};

struct ImageRecord {
  std::vector<std::size_t> sides;
  std::uint32_t order = 0;
  std::uint32_t type = 0;
};

struct MemoryRecord {
  std::size_t bytes = 0;
  bool has_changed = false;  // only then is there an N.after
  std::optional<ImageRecord> image;
};

struct SamplerRecord {
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

// The layer does not know the parameter's type, so it keeps all that the value could be.
struct ArgumentRecord {
  std::size_t size = 0;
  std::vector<std::uint8_t> bytes;  // none for local memory or a null pointer
  std::optional<std::size_t> memory;
  std::size_t offset = 0;  // in that, in bytes
  std::optional<SamplerRecord> sampler;
};

struct LaunchRecord {
  std::string program;
  std::string device;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> global_offset;
  std::vector<ArgumentRecord> arguments;
  std::vector<MemoryRecord> memories;
  std::uint64_t nanoseconds = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramRecord, source, options, headers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageRecord, sides, order, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryRecord, bytes, has_changed, image)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerRecord, normalized, addressing, filter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArgumentRecord, size, bytes, memory, offset, sampler)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecord, program, device, global, local, global_offset, arguments,
                                   memories, nanoseconds)

// As CBOR, which takes source in any encoding.
template <class Record>
Record read_record(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return nlohmann::json::from_cbor(file).get<Record>();
}

inline std::filesystem::path data_file(const std::filesystem::path& take, std::size_t memory,
                                       const char* when) {
  return take / (std::to_string(memory) + "." + when);
}

}  // namespace clwhy::capture
