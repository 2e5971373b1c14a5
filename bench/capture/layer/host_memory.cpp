#include "capture/layer/host_memory.hpp"

#include <map>

#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

struct Mappings {
  struct Mapping {
    cl_mem memory;
    const char* end;
  };

  std::mutex mutex;
  std::map<const char*, Mapping, std::greater<>> by_start;
};

// A few pieces of the data find an earlier upload that may be the same, and a hash of all of it decides.
// Once the time for those hashes is spent, data that they have always found the same counts as the same.
class Uploads {
 public:
  bool is_repeat(std::string_view data) {
    const std::uint64_t key = sample_of(data);
    std::unique_lock lock(mutex_);
    Seen& seen = seen_[key % seen_.size()];
    if (seen.key != key) {
      seen = {key};
      if (data.size() > kAlwaysHashed && hashing_nanoseconds_ > kAllowance / 2) return false;
    } else if (hashing_nanoseconds_ > kAllowance + run_time() / kPartOfRun) {
      return seen.same >= 2 && seen.different == 0;
    }
    lock.unlock();
    const std::uint64_t began = run_time();
    const std::uint64_t whole = std::hash<std::string_view>{}(data) | 1;
    lock.lock();
    hashing_nanoseconds_ += run_time() - began;
    const std::uint64_t before = seen.key == key ? std::exchange(seen.whole, whole) : 0;
    if (before != 0) ++(before == whole ? seen.same : seen.different);
    return before == whole;
  }

 private:
  static constexpr std::size_t kPieces = 32;
  static constexpr std::size_t kPieceSize = 32;
  static constexpr std::size_t kAlwaysHashed = kPieces * kPieceSize;
  static constexpr std::uint64_t kAllowance = 100'000'000;
  static constexpr std::uint64_t kPartOfRun = 25;

  struct Seen {
    std::uint64_t key = 0;
    std::uint64_t whole = 0;
    std::uint64_t same = 0;
    std::uint64_t different = 0;
  };

  static std::uint64_t sample_of(std::string_view data) {
    std::uint64_t key = data.size();
    const std::size_t last = data.size() - std::min(data.size(), kPieceSize);
    for (std::size_t piece = 0; piece < kPieces; ++piece)
      mix(key, data.substr(last * piece / (kPieces - 1), kPieceSize));
    return key;
  }

  std::mutex mutex_;
  std::array<Seen, 1021> seen_;
  std::uint64_t hashing_nanoseconds_ = 0;
};

// Flags and counters are often the same, and cost their call and not their bytes.
constexpr std::size_t kSmallestRepeat = 4096;

}  // namespace

void note_mapping(cl_mem memory, const void* start, std::size_t bytes) {
  if ((info<cl_mem_flags>(next().clGetMemObjectInfo, memory, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0)
    return;
  auto& mappings = lasting<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  mappings.by_start[static_cast<const char*>(start)] = {memory, static_cast<const char*>(start) + bytes};
}

void forget_mapping(const void* start) {
  auto& mappings = lasting<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  mappings.by_start.erase(static_cast<const char*>(start));
}

void forget_mappings_of(cl_mem memory) {
  auto& mappings = lasting<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  std::erase_if(mappings.by_start, [&](const auto& entry) { return entry.second.memory == memory; });
}

bool is_pinned(const void* data) {
  auto& mappings = lasting<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  const auto found = mappings.by_start.lower_bound(static_cast<const char*>(data));
  return found != mappings.by_start.end() && data < found->second.end;
}

bool note_upload(const void* data, std::size_t bytes) {
  if (bytes < kSmallestRepeat || !lasting<Uploads>().is_repeat({static_cast<const char*>(data), bytes}))
    return false;
  ++board().repeated_uploads.calls;
  board().repeated_uploads.bytes += bytes;
  return true;
}

}  // namespace clwhy::capture
