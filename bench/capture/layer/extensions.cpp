// Functions that a program looks up by name bypass the loader, and so the layer. Those that are known get a
// stand-in that counts their calls. Any other that enqueues work is named, since the profile lacks it.
#include <array>
#include <string_view>

#include "capture/layer/events.hpp"
#include "capture/layer/kernels.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

ExtensionTally* tally_of(std::string_view name) {
  ExtensionTally* tally = board().extensions.at(std::hash<std::string_view>{}(name) | 1);
  if (tally != nullptr) tally->name.set(name);
  return tally;
}

// Each platform has an address of its own for a function, so there are stand-ins for several.
template <class Watcher, class... Arguments>
class StandIns {
 public:
  using Function = cl_int (*)(Arguments...);

  // Null if all are taken.
  static void* for_function(void* address, ExtensionTally* tally) {
    constexpr std::array<Function, kCount> kAll{call<0>, call<1>, call<2>, call<3>};
    tally_ = tally;
    for (std::size_t index = 0; index < kCount; ++index) {
      void* found = nullptr;
      if (real_[index].compare_exchange_strong(found, address) || found == address)
        return reinterpret_cast<void*>(kAll[index]);
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t kCount = 4;

  template <std::size_t kIndex>
  static cl_int call(Arguments... arguments) {
    if (ExtensionTally* tally = tally_) ++tally->calls;
    return Watcher::call(reinterpret_cast<Function>(real_[kIndex].load()), arguments...);
  }

  static inline std::array<std::atomic<void*>, kCount> real_{};
  static inline std::atomic<ExtensionTally*> tally_ = nullptr;
};

// `kName` only tells functions with one signature apart.
template <Activity kActivity, char kName>
struct Enqueuer {
  template <class Function, class... Arguments>
  static cl_int call(Function real, Arguments... arguments) {
    const Span span(kActivity, "a command through an extension");
    return with_wait_list(real, arguments...);
  }
};

template <char kName>
struct PointerSetter {
  template <class Function>
  static cl_int call(Function real, cl_kernel kernel, cl_uint index, const void* pointer) {
    const cl_int error = real(kernel, index, pointer);
    if (error == CL_SUCCESS) forget_argument(kernel, index);
    return error;
  }
};

template <Activity kActivity, char kName, class... Leading>
constexpr auto kEnqueuer =
    StandIns<Enqueuer<kActivity, kName>, Leading..., cl_uint, const cl_event*, cl_event*>::for_function;

template <char kName>
constexpr auto kPointerSetter = StandIns<PointerSetter<kName>, cl_kernel, cl_uint, const void*>::for_function;

void* watched_function(void* address, const char* given_name) {
  if (address == nullptr || given_name == nullptr) return address;
  using std::size_t;
  using Line = cl_command_queue;
  constexpr Activity kMoves = Activity::host_transfer;
  static constexpr std::array<std::pair<std::string_view, void* (*)(void*, ExtensionTally*)>, 6> kKnown{{
      {"clEnqueueCommandBufferKHR", kEnqueuer<Activity::launch, 'b', cl_uint, Line*, void*>},
      {"clEnqueueMemcpyINTEL", kEnqueuer<kMoves, 'c', Line, cl_bool, void*, const void*, size_t>},
      {"clEnqueueMemFillINTEL", kEnqueuer<kMoves, 'f', Line, void*, const void*, size_t, size_t>},
      {"clEnqueueMemsetINTEL", kEnqueuer<kMoves, 's', Line, void*, cl_int, size_t>},
      {"clSetKernelArgMemPointerINTEL", kPointerSetter<'i'>},
      {"clSetKernelArgSVMPointerARM", kPointerSetter<'a'>},
  }};
  const std::string_view name = given_name;
  ExtensionTally* tally = name.starts_with("clEnqueue") ? tally_of(name) : nullptr;
  for (const auto& [known, stand_in_for] : kKnown) {
    void* stand_in = known == name ? stand_in_for(address, tally) : nullptr;
    if (stand_in == nullptr) continue;
    if (tally != nullptr) tally->is_watched = 1;
    return stand_in;
  }
  return address;
}

void* address_for_platform(cl_platform_id platform, const char* name) {
  return watched_function(next().clGetExtensionFunctionAddressForPlatform(platform, name), name);
}

void* address_for_any(const char* name) {
  return watched_function(next().clGetExtensionFunctionAddress(name), name);
}

}  // namespace

void watch_extensions(cl_icd_dispatch& calls) {
  calls.clGetExtensionFunctionAddressForPlatform = address_for_platform;
  calls.clGetExtensionFunctionAddress = address_for_any;
}

}  // namespace clwhy::capture
