#include "run/kernel_files.hpp"

#include <fstream>
#include <regex>
#include <sstream>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy {
namespace fs = std::filesystem;
namespace {

// What stands in quotes or angle brackets.
std::vector<std::string> quoted_in(const std::string& line) {
  std::vector<std::string> names;
  for (std::size_t open = 0; (open = line.find_first_of("\"<", open)) != std::string::npos; ++open) {
    const std::size_t close = line.find_first_of("\">\\", open + 1);
    if (close != std::string::npos) names.push_back(line.substr(open + 1, close - open - 1));
  }
  return names;
}

std::vector<std::string> named_in_directives(const fs::path& file) {
  std::vector<std::string> names;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t hash = line.find('#');
    const bool may_name =
        line.find("include", hash) != std::string::npos || line.find("define", hash) != std::string::npos;
    if (may_name) std::ranges::move(quoted_in(line), std::back_inserter(names));
  }
  return names;
}

}  // namespace

std::set<fs::path> headers_of(const Launch& launch) {
  if (!launch.user) return {};
  const fs::path home = launch.user->folder;
  std::vector<fs::path> folders{home};
  std::vector<std::string> in_options = quoted_in(launch.user->options);
  std::istringstream words(launch.user->options);
  for (std::string word; words >> word;) {
    if (word.starts_with("-I")) word.erase(0, 2);
    folders.push_back(home / word);
    in_options.push_back(word.substr(word.find('=') + 1));
  }

  std::set<fs::path> headers;
  std::vector<fs::path> unread{home / launch.file};
  const auto look_for = [&](const std::vector<std::string>& names, const fs::path& beside) {
    folders.front() = beside;
    for (const std::string& name : names) {
      for (const fs::path& folder : folders) {
        std::error_code missing;
        const fs::path header = fs::canonical(folder / name, missing);
        if (!missing && fs::is_regular_file(header) && headers.insert(header).second)
          unread.push_back(header);
      }
    }
  };
  folders.push_back(home);
  look_for(in_options, home);
  while (!unread.empty()) {
    const fs::path file = unread.back();
    unread.pop_back();
    look_for(named_in_directives(file), file.parent_path());
  }
  return headers;
}

bool KernelFiles::overrides(const std::string& file) const {
  return !kernel_dir_.empty() && fs::exists(kernel_dir_ / file);
}

std::string KernelFiles::own_file(const std::string& file) const {
  if (overrides(file)) return read_text(kernel_dir_ / file, kLargestSourceKiB);
  const auto embedded = embedded_kernels().find(file);
  if (embedded == embedded_kernels().end()) throw Failure("there is no kernel file " + file);
  return std::string(embedded->second);
}

std::string KernelFiles::source_of(const Launch& launch) const {
  if (!launch.rewritten.empty()) return launch.rewritten;
  if (launch.user) return read_text(fs::path(launch.user->folder) / launch.file, kLargestSourceKiB);
  // A compiler cannot open an embedded header, so its text takes the place of the line that includes it.
  static const std::regex include(R"re(#include "([^"]+)")re");
  std::istringstream lines(own_file(launch.file));
  std::string source;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (std::smatch found; line.starts_with("#include") && std::regex_search(line, found, include)) {
      const std::string header = (fs::path(launch.file).parent_path() / found.str(1)).lexically_normal();
      line = fmt::format("#line 1 \"{}\"\n{}\n#line {} \"{}\"", header, own_file(header), number + 1,
                         launch.file);
    }
    source += line + "\n";
  }
  return source;
}

std::string KernelFiles::with_headers(const Launch& launch) const {
  std::string text = source_of(launch);
  for (const fs::path& header : headers_of(launch)) text += "\n" + read_file(header);
  return text;
}

std::vector<std::string> KernelFiles::lines_of(const std::string& file, const Launch& launch) const {
  const fs::path path = fs::path(launch.user.value_or(UserCode{}).folder) / file;
  const bool exists =
      launch.user ? fs::is_regular_file(path) : overrides(file) || embedded_kernels().contains(file);
  if (!exists) return {};
  std::istringstream text(launch.user ? read_text(path, kLargestSourceKiB) : own_file(file));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line.substr(0, line.find('\r')));
  return lines;
}

bool KernelFiles::is_foreign(const Launch& launch) const { return launch.user || overrides(launch.file); }

}  // namespace clwhy
