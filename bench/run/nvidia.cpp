#include "run/nvidia.hpp"

#include <random>
#include <regex>

#include "run/driver_cache.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;

std::string added_parameters(const std::string& source) {
  static const std::regex bare(R"(kernel\b[^;{]{0,200}?\bvoid\s+(\w+)\s*\(\s*(void\s*)?\))");
  std::string macros;
  for (std::sregex_iterator found(source.begin(), source.end(), bare), end; found != end; ++found) {
    macros += fmt::format("#define {0}(nothing) {0}(int {1})\n", found->str(1), kAddedParameter);
  }
  return macros;
}

// The driver reports registers only when it really compiles, so its log is kept for later runs.
BuiltProgram build_with_register_counts(const Device& device, const std::string& source,
                                        const std::string& options) {
  const std::string verbose = options + " -cl-nv-verbose";
  const auto build_afresh = [&] {
    const std::string unseen =
        fmt::format("\nkernel void clwhy_unseen_{}(int {}) {{}}\n", std::random_device{}(), kAddedParameter);
    return build_program(device, source + unseen, verbose);
  };
  // The cache must not serve a program whose headers may have been edited.
  if ((source + options).find("include") != std::string::npos) return build_afresh();

  const std::size_t hash = std::hash<std::string>{}(device.info.name + device.info.driver + verbose + source);
  const fs::path kept = user_folder("XDG_CACHE_HOME", ".cache") / fmt::format("{:016x}.log", hash);
  BuiltProgram built = build_program(device, source, verbose);
  if (std::error_code unreachable; fs::exists(kept, unreachable)) return {built.program, read_file(kept)};
  if (built.log.find(" registers") == std::string::npos) built.log = build_afresh().log;
  keep_in_cache(kept, built.log, "compiles");
  return built;
}

std::optional<std::size_t> registers_in_log(const std::string& log, const std::string& kernel) {
  const std::string_view marker = "Used ";
  const std::size_t used = log.find(marker, log.find("entry function '" + kernel + "'"));
  if (used == std::string::npos) return std::nullopt;
  return std::stoul(log.substr(used + marker.size()));
}

}  // namespace clwhy
