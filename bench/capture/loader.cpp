#include "capture/loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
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
// folder, so this one lists them all, each library once.
void list_drivers(const fs::path& folder, const std::string& named) {
  std::vector<std::string> drivers;
  const char* vendors = std::getenv("OCL_ICD_VENDORS");
  std::error_code none_installed;
  for (const fs::path& file :
       fs::directory_iterator(vendors != nullptr ? vendors : "/etc/OpenCL/vendors", none_installed)) {
    if (file.extension() == ".icd") std::getline(std::ifstream(file), drivers.emplace_back());
  }
  std::istringstream list(named);
  for (std::string driver; std::getline(list, driver, ':');) drivers.push_back(driver);
  create_directory(folder);
  std::set<void*> listed{nullptr};
  for (const std::string& driver : drivers) {
    if (listed.insert(dlopen(driver.c_str(), RTLD_LAZY)).second)
      replace_file(folder / fmt::format("{}.icd", listed.size()), driver + "\n");
  }
}

// What makes the loader that is put in show the platforms of this process's own, in their order.
Environment same_platforms(const fs::path& folder) {
  Environment variables;
  if (const char* named = std::getenv("OCL_ICD_FILENAMES")) {
    list_drivers(folder, named);
    variables["OCL_ICD_VENDORS"] = folder;
  }
  for (const FoundDevice& device : find_devices(false))
    variables[kPlatformsVariable] += device.info.platform + "\n";
  return variables;
}

}  // namespace

Links::Links() {
  const std::optional<fs::path> layer = find_module(kLayer);
  if (!layer)
    throw Refusal(fmt::format(
        "--capture and --try need {}, which is neither beside the program nor installed with it", kLayer));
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
  // In a worker, since a driver that has been loaded does not survive a fork.
  Worker worker({}, [&](const Message&, const Worker::Listener&) {
    return Message(same_platforms(folder_ / "vendors"));
  });
  try {
    for (const auto& [name, value] : worker.ask({}).get<Environment>()) variables[name] = value;
    if (exists(folder_ / "vendors"))
      variables.erase("OCL_ICD_FILENAMES");  // a newer ocl-icd would list them twice
  } catch (const std::runtime_error&) {
    return;  // the program reports its own lack of a device
  }
}

}  // namespace clwhy::capture
