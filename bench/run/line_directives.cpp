#include "run/line_directives.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <regex>
#include <sstream>

#include "run/kernel_files.hpp"
#include "support/files.hpp"

namespace clwhy {

std::string without_line_directives(const std::string& source) {
  static const std::regex directive(R"(\s*#\s*(line\s|\d))");
  std::istringstream lines(source);
  std::string kept;
  for (std::string line; std::getline(lines, line); kept += '\n') {
    if (line.find('#') == std::string::npos ||
        !std::regex_search(line, directive, std::regex_constants::match_continuous))
      kept += line;
  }
  return kept;
}

HeadersWithoutLines::HeadersWithoutLines(const Launch& launch) {
  for (const std::filesystem::path& header : headers_of(launch)) {
    const std::string text = read_file(header);
    const std::string plain = without_line_directives(text);
    const std::string name = relative(header, launch.user->folder);
    // The simulator splits its options at spaces, and clang splits this one at the semicolon.
    if (plain.starts_with(text) || name.find_first_of(" ;") != std::string::npos) continue;
    const std::string copy = fmt::format("/proc/self/fd/{}", copies_.emplace_back(memfd_create("header", 0)));
    if (std::ofstream(copy) << plain << std::flush) options_ += fmt::format(" -remap-file {};{}", name, copy);
  }
}

HeadersWithoutLines::~HeadersWithoutLines() {
  for (const int copy : copies_) close(copy);
}

}  // namespace clwhy
