#include "capture/layer/headers.hpp"

#include <algorithm>
#include <sstream>

#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestHeader = 4 << 20;

// Split at blanks outside quotes, which stay.
std::vector<std::string> words_of(const std::string& options) {
  std::vector<std::string> words{""};
  bool is_quoted = false;
  for (const char letter : options) {
    is_quoted ^= letter == '"';
    if (is_quoted || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

std::string unquoted(std::string word) {
  std::erase(word, '"');
  return word;
}

class Gatherer {
 public:
  explicit Gatherer(const std::map<std::string, std::string>& embedded) : embedded_(embedded) {}

  ProgramRecord gather(const std::string& source, const std::string& options) {
    std::vector<std::string> kept;
    const std::vector<std::string> words = words_of(options);
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (*word == "-I" && word + 1 != words.end()) {
        folders_.emplace_back(unquoted(*++word));
      } else if (word->starts_with("-I")) {
        folders_.emplace_back(unquoted(word->substr(2)));
      } else {
        kept.push_back(*word);
      }
    }
    folders_.emplace_back(".");
    for (std::size_t index = 0; index < kept.size(); ++index) {
      const bool is_included = index > 0 && kept[index - 1] == "-include";
      record_.options +=
          (index > 0 ? " " : "") + (is_included ? stored(unquoted(kept[index]), {}).value_or(kept[index])
                                                : renamed(kept[index], {}, false));
    }
    record_.source = with_plain_names(source, {});
    return record_;
  }

 private:
  std::string with_plain_names(const std::string& text, const fs::path& beside) {
    std::string changed;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t hash = line.find('#');
      const std::string_view directive =
          hash == std::string::npos
              ? ""
              : std::string_view(line).substr(std::min(line.find_first_not_of(" \t", hash + 1), line.size()));
      const bool includes = directive.starts_with("include");
      changed +=
          (includes || directive.starts_with("define") ? renamed(line, beside, includes) : line) + "\n";
    }
    return changed;
  }

  // A macro's text is taken for a header's name only if it ends as those do.
  std::string renamed(std::string line, const fs::path& beside, bool is_surely_a_name) {
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close = line.find_first_of("\">\\", open + 1);
    if (open == std::string::npos || close == std::string::npos) return line;
    const fs::path name = line.substr(open + 1, close - open - 1);
    const std::array endings{".h", ".cl", ".clh", ".hpp", ".inc"};
    if (!is_surely_a_name && std::ranges::count(endings, name.extension()) == 0) return line;
    return line.replace(open + 1, close - open - 1, stored(name, beside).value_or(name));
  }

  std::optional<std::string> stored(const fs::path& name, const fs::path& beside) {
    if (embedded_.contains(name)) return stored_as(name, embedded_.at(name), {});
    std::vector<fs::path> folders = folders_;
    if (!beside.empty()) folders.insert(folders.begin(), beside);
    for (const fs::path& folder : folders) {
      std::error_code missing;
      const fs::path file = fs::canonical(folder / name, missing);
      if (missing || !fs::is_regular_file(file) || fs::file_size(file) > kLargestHeader) continue;
      return names_.contains(file) ? names_.at(file)
                                   : stored_as(file, read_whole(file), (folder / name).parent_path());
    }
    return std::nullopt;
  }

  std::string stored_as(const fs::path& file, const std::string& text, const fs::path& folder) {
    if (names_.contains(file)) return names_.at(file);
    std::string name = file.filename();
    while (record_.headers.contains(name)) name.insert(0, "other_");
    names_[file] = name;
    record_.headers[name];  // taken, before the headers that it includes are named
    const std::string changed = with_plain_names(text, folder);
    record_.headers[name] = changed;
    return name;
  }

  const std::map<std::string, std::string>& embedded_;
  std::vector<fs::path> folders_;
  std::map<fs::path, std::string> names_;
  ProgramRecord record_;
};

}  // namespace

ProgramRecord self_contained(const std::string& source, const std::string& options,
                             const std::map<std::string, std::string>& embedded) {
  return Gatherer(embedded).gather(source, options);
}

}  // namespace clwhy::capture
