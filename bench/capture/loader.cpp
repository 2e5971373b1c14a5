#include "capture/loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <sstream>

#include "capture/spool.hpp"
#include "run/device.hpp"
#include "run/worker.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoader = "libOpenCL.so.1";
constexpr const char* kLayer = "clwhy-capture.so";

// The one that this process has, then those in the folders where libraries are looked for.
std::vector<fs::path> loaders() {
  std::vector<fs::path> found;
  if (Dl_info own{}; dladdr(dlsym(RTLD_NEXT, "clGetPlatformIDs"), &own) != 0)
    found.emplace_back(own.dli_fname);
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes);
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof(Dl_serinfo) + 1, sizes);
  dlinfo(program, RTLD_DI_SERINFO, room.data());
  for (const Dl_serpath& folder : std::span(&room.front().dls_serpath[0], sizes.dls_cnt))
    found.push_back(fs::path(folder.dls_name) / kLoader);
  return found;
}

bool has_layers(const fs::path& loader) {
  std::error_code unreachable;
  return is_regular_file(loader, unreachable) && read_file(loader).find("OPENCL_LAYERS") != std::string::npos;
}

// Khronos's loader, which CUDA ships, also opens the drivers in OCL_ICD_FILENAMES. ocl-icd reads only a
// folder, so this one lists them all.
void list_drivers(const fs::path& folder, Environment& variables) {
  const auto named = variables.find("OCL_ICD_FILENAMES");
  if (named == variables.end() || named->second.empty()) return;
  std::string& vendors = variables["OCL_ICD_VENDORS"];
  std::error_code none_installed;
  create_directory(folder);
  fs::copy(vendors.empty() ? "/etc/OpenCL/vendors" : vendors, folder, none_installed);
  std::istringstream drivers(named->second);
  int count = 0;
  for (std::string driver; std::getline(drivers, driver, ':');)
    replace_file(folder / fmt::format("named-{}.icd", ++count), driver + "\n");
  vendors = folder;
}

// A line for each, in the order of this process's loader. Asked in a worker, since drivers do not survive a
// fork.
std::string platform_names() {
  Worker worker({}, [](const Message&, const Worker::Listener&) {
    std::string names;
    for (const FoundDevice& device : find_devices(false)) names += device.info.platform + "\n";
    return Message(names);
  });
  try {
    return worker.ask({}).get<std::string>();
  } catch (const std::runtime_error&) {
    return "";  // the program reports its own lack of a device
  }
}

}  // namespace

Links::Links() {
  const std::optional<fs::path> layer = find_module(kLayer);
  if (!layer)
    throw Refusal(
        fmt::format("--capture needs {}, which is neither beside the program nor installed with it", kLayer));
  std::string pattern = fs::temp_directory_path() / "clwhy-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw Refusal(fmt::format("cannot make {}: {}", pattern, std::strerror(errno)));
  folder_ = pattern;
  fs::create_symlink(*layer, folder_ / kLayer);
  const std::vector<fs::path> all = loaders();
  const auto loader = std::ranges::find_if(all, has_layers);
  if (loader == all.end()) return;
  replaces_loader_ = loader != all.begin();
  for (const char* name : {kLoader, "libOpenCL.so"})
    fs::create_symlink(fs::canonical(*loader), folder_ / name);
}

Links::~Links() {
  std::error_code left_behind;
  fs::remove_all(folder_, left_behind);
}

bool Links::has_loader() const { return exists(folder_ / kLoader); }

void Links::add_to(Environment& variables) const {
  const auto put_first = [&](const char* list, const std::string& item) {
    variables[list] = variables[list].empty() ? item : item + ":" + variables[list];
  };
  put_first("OPENCL_LAYERS", folder_ / kLayer);
  put_first("LD_LIBRARY_PATH", folder_);
  if (!replaces_loader_) return;
  list_drivers(folder_ / "vendors", variables);
  variables[kPlatformsVariable] = platform_names();
}

}  // namespace clwhy::capture
