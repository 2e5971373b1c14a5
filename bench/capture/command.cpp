#include "capture/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "capture/spool.hpp"
#include "run/worker.hpp"

namespace clwhy::capture {

Command::Command(std::vector<std::string> words) : words_(std::move(words)) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables_.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  links_.add_to(variables_);
  // A binary from a cache on disk has no source. The last two are for older and newer tinygrads.
  variables_["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  variables_["PYOPENCL_NO_CACHE"] = "1";
  variables_.erase("CLFFT_CACHE_PATH");
  variables_["DISABLE_COMPILER_CACHE"] = "1";
  variables_["CCACHE"] = "0";
}

Ended Command::run(const Spool& spool, const Environment& settings,
                   const std::filesystem::path& output) const {
  Environment variables = variables_;
  for (const auto& [name, value] : settings) variables[name] = value;
  variables[kSpoolVariable] = std::filesystem::absolute(spool.path());
  variables[kBoardVariable] = std::to_string(spool.board_id());
  Invocation invocation{.words = words_, .scratch = {spool.path(), links_.folder()}, .output = output};
  for (const auto& [name, value] : variables)
    invocation.environment.push_back(fmt::format("{}={}", name, value));
  stop_if_interrupted();
  return {run_kept(std::move(invocation)), links_.has_loader()};
}

std::string ending_text(int status) {
  return fmt::format("{} {}", status < 0 ? "signal" : "exit code", std::abs(status));
}

}  // namespace clwhy::capture
