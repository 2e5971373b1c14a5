#include "diagnose/why/source/libclang_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <vector>

#include "support/error.hpp"

namespace clwhy::why {
namespace fs = std::filesystem;
namespace {

constexpr int kOldestVersion = 14;
constexpr int kNewestVersion = 30;

struct OpenedLibrary {
  void* handle = nullptr;
  fs::path path;
};

OpenedLibrary open_library() {
  std::vector<fs::path> paths{CLWHY_LIBCLANG};
  for (int version = kNewestVersion; version >= kOldestVersion; --version)
    paths.emplace_back(fmt::format("/usr/lib/llvm-{0}/lib/libclang-{0}.so.1", version));
  if (const char* named = std::getenv("CLWHY_LIBCLANG")) paths = {named};
  for (const fs::path& path : paths) {
    if (void* handle = dlopen(path.c_str(), RTLD_LAZY)) return {handle, path};
  }
  throw Refusal(
      fmt::format("--why needs libclang, and cannot load {}. Install libclang-dev, or give the library's "
                  "path in CLWHY_LIBCLANG",
                  paths.front().string()));
}

const OpenedLibrary& library() {
  static const OpenedLibrary opened = open_library();
  return opened;
}

}  // namespace

void* libclang_symbol(const char* name) {
  void* symbol = dlsym(library().handle, name);
  if (symbol == nullptr) throw Refusal(fmt::format("{} has no {}", library().path.string(), name));
  return symbol;
}

fs::path libclang_headers() {
  std::error_code missing;
  for (const fs::path& version : fs::directory_iterator(library().path.parent_path() / "clang", missing)) {
    if (fs::exists(version / "include/opencl-c-base.h")) return version / "include";
  }
  return {};
}

}  // namespace clwhy::why
