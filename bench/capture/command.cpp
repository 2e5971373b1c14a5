#include "capture/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "capture/keeper.hpp"
#include "capture/loader.hpp"
#include "capture/spool.hpp"
#include "run/worker.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

Environment environment_for(const CaptureRequest& request, const Spool& spool, const Links& links) {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  links.add_to(variables);
  variables[kSpoolVariable] = fs::absolute(spool.path());
  variables[kBoardVariable] = std::to_string(spool.board_id());
  variables[kFilterVariable] = request.filter;
  variables[kLimitVariable] = std::to_string(request.limit_mib);
  // A binary from a cache on disk has no source. The last is tinygrad's.
  variables["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  variables["PYOPENCL_NO_CACHE"] = "1";
  variables.erase("CLFFT_CACHE_PATH");
  variables["DISABLE_COMPILER_CACHE"] = "1";
  return variables;
}

}  // namespace

Ended run_command(const CaptureRequest& request, const Spool& spool) {
  const Links links;
  Invocation invocation{.words = request.command, .scratch = {spool.path(), links.folder()}};
  for (const auto& [name, value] : environment_for(request, spool, links))
    invocation.environment.push_back(fmt::format("{}={}", name, value));
  stop_if_interrupted();
  return {run_kept(std::move(invocation)), links.has_loader()};
}

}  // namespace clwhy::capture
