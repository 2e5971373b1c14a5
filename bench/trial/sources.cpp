#include "trial/sources.hpp"

#include <regex>
#include <sstream>

#include "run/kernel_files.hpp"
#include "support/files.hpp"

namespace clwhy::trial {
namespace {

namespace fs = std::filesystem;

class HeaderCopies {
 public:
  HeaderCopies(const Launch& launch, const std::string& options, const fs::path& folder)
      : folders_{launch.user->folder} {
    for (const fs::path& header : headers_of(launch))
      copies_[header] =
          fs::absolute(folder) / fmt::format("{}_{}", copies_.size(), header.filename().string());
    static const std::regex include_folder(R"((?:^|\s)-I\s*(\S+))");
    for (std::sregex_iterator found(options.begin(), options.end(), include_folder), end; found != end;
         ++found)
      folders_.push_back(folders_.front() / found->str(1));
    fs::create_directories(folder);
    for (const auto& [header, copy] : copies_)
      replace_file(copy, in_text(read_file(header), header.parent_path()));
  }

  [[nodiscard]] std::string in_text(const std::string& text, const fs::path& beside) const {
    static const std::regex directive(R"(^\s*#\s*(include|define))");
    std::string changed;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
      changed +=
          (std::regex_search(line.substr(0, kDirectiveStart), directive) ? in_line(line, beside) : line) +
          "\n";
    return changed;
  }

  [[nodiscard]] std::string in_options(const std::string& options) const {
    std::string changed;
    std::istringstream words(options);
    std::string before;
    for (std::string word; words >> word; before = word) {
      const std::optional<fs::path> copy =
          before == "-include" ? copy_of(word, folders_.front()) : std::nullopt;
      changed += (changed.empty() ? "" : " ") + (copy ? copy->string() : in_line(word, folders_.front()));
    }
    return copies_.empty() ? options : changed;
  }

 private:
  static constexpr std::size_t kDirectiveStart = 200;

  [[nodiscard]] std::optional<fs::path> copy_of(const std::string& name, const fs::path& beside) const {
    std::vector folders = folders_;
    folders.insert(folders.begin(), beside);
    for (const fs::path& folder : folders) {
      std::error_code missing;
      if (const auto found = copies_.find(fs::canonical(folder / name, missing)); found != copies_.end())
        return found->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string in_line(std::string line, const fs::path& beside) const {
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close = line.find_first_of("\">\\", open + 1);
    if (open == std::string::npos || close == std::string::npos) return line;
    const std::optional<fs::path> copy = copy_of(line.substr(open + 1, close - open - 1), beside);
    return copy ? line.replace(open + 1, close - open - 1, copy->string()) : line;
  }

  std::vector<fs::path> folders_;
  std::map<fs::path, fs::path> copies_;
};

}  // namespace

FreeSource free_source(const Launch& launch, const std::string& options, const fs::path& folder) {
  const HeaderCopies copies(launch, options, folder);
  return {copies.in_text(KernelFiles({}).source_of(launch), launch.user->folder), copies.in_options(options)};
}

}  // namespace clwhy::trial
