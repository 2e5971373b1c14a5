// A program may choose its platform by number, and each loader has an order of its own. So a loader that
// --capture has put in lists the platforms as the one that it replaced.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "capture/layer/layer.hpp"
#include "capture/spool.hpp"

namespace clwhy::capture {
namespace {

std::filesystem::path folder_of(const void* code) {
  Dl_info library{};
  return dladdr(code, &library) == 0 ? "" : std::filesystem::path(library.dli_fname).parent_path();
}

std::size_t place_of(cl_platform_id platform) {
  std::array<char, 256> name{};
  next().clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
  const char* names = std::getenv(kPlatformsVariable);
  return names == nullptr ? 0 : ("\n" + std::string(names)).find("\n" + std::string(name.data()) + "\n");
}

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count_out) {
  const cl_int status = next().clGetPlatformIDs(room, platforms, count_out);
  if (status != CL_SUCCESS || platforms == nullptr) return status;
  quietly([&] {
    cl_uint count = 0;
    next().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> all(count);
    if (next().clGetPlatformIDs(count, all.data(), nullptr) != CL_SUCCESS) return;
    std::ranges::stable_sort(all, {}, place_of);
    std::copy_n(all.begin(), std::min(room, count), platforms);
  });
  return status;
}

}  // namespace

void watch_platforms(cl_icd_dispatch& calls) {
  // A program that brings its own loader, as pyopencl does, keeps that one's order.
  const bool is_put_in = folder_of(reinterpret_cast<const void*>(next().clGetPlatformIDs)) ==
                         folder_of(reinterpret_cast<const void*>(get_platforms));
  if (is_put_in && std::getenv(kPlatformsVariable) != nullptr) calls.clGetPlatformIDs = get_platforms;
}

}  // namespace clwhy::capture
