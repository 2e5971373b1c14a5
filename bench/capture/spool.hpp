// What the layer saves for --capture, in a folder that all of the program's processes share:
//
//   programs/ID               ProgramRecord
//   binaries/HASH             the ID of the program that a binary came from
//   failures/HASH             the log of a build that failed
//   takes/SHAPE/LAUNCH/launch LaunchRecord, beside N.before and N.after for each of its memories
//
// A take is one saved launch. SHAPE is a key in the Board, which holds all that is counted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "support/json.hpp"

namespace clwhy::capture {

constexpr const char* kSpoolVariable = "CLWHY_CAPTURE_SPOOL";
constexpr const char* kBoardVariable = "CLWHY_CAPTURE_BOARD";  // the ID of its shared memory
constexpr const char* kFilterVariable = "CLWHY_CAPTURE_FILTER";
constexpr const char* kPlatformsVariable = "CLWHY_CAPTURE_PLATFORMS";  // their names in order, one to a line
constexpr const char* kLimitVariable = "CLWHY_CAPTURE_LIMIT";          // in MiB, for one launch

// All takes together may take so many times that limit.
constexpr std::uint64_t kLimitsInAll = 8;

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
  bool is_shared_with_host = false;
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
  std::uint64_t number = 0;  // among the launches of its shape
  std::uint64_t nanoseconds = 0;
  std::uint64_t outcome = 0;  // a hash of its values, and of its memory afterwards

  [[nodiscard]] bool changes_memory() const {
    return std::ranges::any_of(memories, &MemoryRecord::has_changed);
  }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramRecord, source, options, headers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageRecord, sides, order, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryRecord, bytes, has_changed, is_shared_with_host, image)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerRecord, normalized, addressing, filter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArgumentRecord, size, bytes, memory, offset, sampler)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecord, program, device, global, local, global_offset, arguments,
                                   memories, number, nanoseconds, outcome)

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
