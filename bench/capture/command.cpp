#include "capture/command.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "capture/spool.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;
using Environment = std::map<std::string, std::string>;

constexpr const char* kLoader = "libOpenCL.so.1";
constexpr const char* kLayer = "clwhy-capture.so";

volatile std::sig_atomic_t child = 0;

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

// Links to the layer and to a loader, under a path that a list can hold. CUDA's loader has no layers, and
// is often first on the path, so this folder goes ahead of it.
class Links {
 public:
  Links() {
    const std::optional<fs::path> layer = find_module(kLayer);
    if (!layer)
      throw Refusal(fmt::format(
          "--capture needs {}, which is neither beside the program nor installed with it", kLayer));
    std::string pattern = fs::temp_directory_path() / "clwhy-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      throw Refusal(fmt::format("cannot make {}: {}", pattern, std::strerror(errno)));
    folder_ = pattern;
    fs::create_symlink(*layer, folder_ / kLayer);
    const std::vector<fs::path> all = loaders();
    const auto loader = std::ranges::find_if(all, has_layers);
    if (loader == all.end()) return;
    for (const char* name : {kLoader, "libOpenCL.so"})
      fs::create_symlink(fs::canonical(*loader), folder_ / name);
  }
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links() {
    std::error_code left_behind;
    fs::remove_all(folder_, left_behind);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
};

Environment environment_for(const CaptureOptions& options, const fs::path& spool, const Links& links) {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  const auto put_first = [&](const char* list, const std::string& item) {
    variables[list] = variables[list].empty() ? item : item + ":" + variables[list];
  };
  put_first("OPENCL_LAYERS", links.folder() / kLayer);
  put_first("LD_LIBRARY_PATH", links.folder());
  variables[kSpoolVariable] = fs::absolute(spool);
  variables[kFilterVariable] = options.filter.empty() ? "." : options.filter;
  variables[kLimitVariable] = std::to_string(options.limit_mib);
  // A binary from a cache on disk has no source. The last is tinygrad's.
  variables["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  variables["PYOPENCL_NO_CACHE"] = "1";
  variables.erase("CLFFT_CACHE_PATH");
  variables["DISABLE_COMPILER_CACHE"] = "1";
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

pid_t spawn(std::vector<std::string> command, const Environment& environment) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.push_back(fmt::format("{}={}", name, value));
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t started = 0;
  const int error = posix_spawnp(&started, command.front().c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Refusal(fmt::format("cannot run {}: {}", command.front(), std::strerror(error)));
  return started;
}

// A signal ends the program, and its profile is still written. The terminal's reaches it without help.
int wait_for_child() {
  struct sigaction passing_on {};
  passing_on.sa_flags = SA_SIGINFO | SA_RESTART;
  passing_on.sa_sigaction = [](int number, siginfo_t* cause, void*) {
    if (cause->si_code != SI_KERNEL) kill(child, number);
  };
  std::map<int, struct sigaction> before;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(number, &passing_on, &before[number]);
  int status = 0;
  waitpid(child, &status, 0);
  for (const auto& [number, action] : before) sigaction(number, &action, nullptr);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Ended run_command(const CaptureOptions& options, const fs::path& spool) {
  const Links links;
  std::signal(SIGCHLD, SIG_DFL);  // ignored, it would take the exit status away
  child = spawn(options.command, environment_for(options, spool, links));
  return {wait_for_child(), exists(links.folder() / kLoader)};
}

}  // namespace clwhy::capture
