#include "diagnose/why/source/program.hpp"

#include <algorithm>
#include <sstream>

#include "diagnose/why/source/functions.hpp"
#include "support/files.hpp"

namespace clwhy::why {
namespace fs = std::filesystem;
namespace {

// Neither exists on disk.
const fs::path kOwnKernels = "/clwhy/kernels";
const fs::path kDeviceMacros = "/clwhy/device.h";

// A macro can expand to the name of one that takes arguments, which then needs another round.
constexpr int kMostExpansionRounds = 3;
constexpr std::size_t kLargestExpandedKiB = 1024;

// What #if asks about. The device's compiler decides which branch is taken, so it must be asked too.
std::set<std::string> tested_macros(const std::string& source) {
  const std::string text = text_of({.text = source}, 0).chars;
  std::set<std::string> names;
  for (const Span directive : directives_in(text)) {
    const std::string kind = directive_name(text, directive);
    if (!kind.starts_with("if") && kind != "elif") continue;
    for (const Span name : identifiers_in(text, directive)) {
      const std::string word = name.of(text);
      const bool is_compilers = word.starts_with('_') || word.starts_with("cl") || word.starts_with("FP_");
      if (is_compilers && text[name.end] != '(' && !word.starts_with("__has_")) names.insert(word);
    }
  }
  return names;
}

std::vector<std::string> preprocessor_options(const Launch& launch) {
  std::vector<std::string> options;
  options.reserve(launch.defines.size());
  for (const Define& define : launch.defines) options.push_back("-D" + define.name + "=" + define.text);
  std::istringstream words(launch.user ? launch.user->options : "");
  for (std::string word; words >> word;) {
    const bool is_apart = word == "-D" || word == "-U" || word == "-I";
    if (std::string value; is_apart && words >> value) word += value;
    for (const char* start :
         {"-D", "-U", "-I", "-cl-std=", "-cl-single-precision-constant", "-cl-fast-relaxed-math"}) {
      if (word.starts_with(start)) options.push_back(word);
    }
  }
  return options;
}

class Reader {
 public:
  Reader(const Launch& launch, const KernelFiles& files, Parser& parser, const MacroProbe& probe)
      : parser_(parser), home_(launch.user ? fs::path(launch.user->folder) : kOwnKernels) {
    request_ = {launch.user ? home_ : "/",
                (home_ / launch.file).lexically_normal(),
                {},
                preprocessor_options(launch)};
    if (launch.user) request_.files[request_.file] = read_file(request_.file);
    for (const auto& file : launch.user ? decltype(embedded_kernels()){} : embedded_kernels()) {
      // libclang does not follow ".." through a folder that is not on disk.
      const fs::path from_beside = (home_ / launch.file).parent_path() / ".." / file.first;
      request_.files[home_ / file.first] = request_.files[from_beside] = files.own_file(file.first);
    }
    const std::set<std::string> tested = tested_macros(files.with_headers(launch));
    std::string& macros = request_.files[kDeviceMacros];
    for (const std::string& name : tested) macros += "#undef " + name + "\n";
    for (const auto& [name, value] : tested.empty() ? decltype(probe(tested)){} : probe(tested))
      macros += fmt::format("#define {} {}\n", name, value);
    // A define of the launch's own must come after that.
    for (const std::string& option : request_.options) {
      const std::size_t equals = std::min(option.find('='), option.size());
      if (option.starts_with("-D") && tested.contains(option.substr(2, equals - 2)))
        macros += fmt::format("#undef {0}\n#define {0} {1}\n", option.substr(2, equals - 2),
                              equals < option.size() ? option.substr(equals + 1) : "1");
    }
    request_.options.insert(request_.options.end(), {"-include", kDeviceMacros});
  }

  Sources sources() {
    Sources found;
    const auto known = [&](const fs::path& path) {
      return std::ranges::count(found.files, path, &SourceFile::path) > 0;
    };
    const auto add = [&](const fs::path& path) {
      const fs::path relative = path.lexically_relative(home_.lexically_normal());
      const bool is_outside = relative.empty() || *relative.begin() == "..";
      found.files.push_back({path, is_outside ? path.filename() : relative,
                             request_.files.contains(path) ? request_.files.at(path) : read_file(path)});
    };
    add(request_.file);
    for (Inclusion inclusion : parse(found.files.front().text, false).inclusions) {
      if (inclusion.file.empty()) continue;
      inclusion.file = (home_ / inclusion.file).lexically_normal();
      inclusion.included = (home_ / inclusion.included).lexically_normal();
      if (!known(inclusion.file)) continue;
      if (!known(inclusion.included)) add(inclusion.included);
      found.inclusions.push_back(inclusion);
    }
    return found;
  }

  Parsed parse(const std::string& text, bool wants_tree) {
    ParseRequest request = request_;
    request.files[request.file] = text;
    request.wants_tree = wants_tree;
    Parsed parsed = parser_.parse(request);
    if (!parsed.errors.empty()) throw Failure("libclang cannot parse it: " + parsed.errors.front());
    return parsed;
  }

  Text expanded(Text text) {
    std::set<std::string> seen;  // a macro that names itself is expanded once
    for (int round = 0; round < kMostExpansionRounds; ++round) {
      const std::vector<Span> directives = directives_in(text.chars);
      std::vector<Span> uses;
      for (const Span use : parse(text.chars, false).expansions) {
        const auto holds_it = [&](Span other) { return other.holds(use.begin); };
        if (std::ranges::none_of(directives, holds_it) && std::ranges::none_of(uses, holds_it) &&
            !seen.contains(use.of(text.chars)))
          uses.push_back(use);
      }
      if (uses.empty()) break;
      for (const Span use : uses) seen.insert(use.of(text.chars));
      text = text.edited(expansions_of(uses, text.chars));
    }
    return text;
  }

 private:
  // libclang cannot preprocess, but it reports errors. Without its own header, it leaves the built-in macros
  // alone.
  Edits expansions_of(const std::vector<Span>& uses, const std::string& text) {
    Edits questions;
    for (std::size_t index = 0; index < uses.size(); ++index)
      questions.wrap(uses[index], fmt::format(" _Pragma(CLWHY_TEXT(GCC error CLWHY_TEXT(clwhy {} ", index),
                     "))) ");
    ParseRequest request = request_;
    request.files[request.file] =
        "#define CLWHY_QUOTE(...) #__VA_ARGS__\n#define CLWHY_TEXT(...) CLWHY_QUOTE(__VA_ARGS__)\n" +
        questions.applied_to(text);
    request.options.emplace_back("-cl-no-stdinc");
    request.wants_tree = false;
    Edits answers;
    for (const std::string& error : parser_.parse(request).errors) {
      std::istringstream words(error);
      std::string word;
      if (std::size_t index = 0; words >> word >> index && word == "clwhy" && index < uses.size()) {
        std::getline(words, word = "");
        answers.replace(uses[index], " " + word + " ");
      }
    }
    return answers;
  }

  Parser& parser_;
  fs::path home_;
  ParseRequest request_;
};

class Joiner {
 public:
  Joiner(const Sources& sources, const std::map<fs::path, Edits>& edits) : sources_(sources), edits_(edits) {}

  void append(const fs::path& path, Text& whole) {
    if (closed_.contains(path)) return;
    const auto file = std::ranges::find(sources_.files, path, &SourceFile::path);
    Text own = text_of(*file, file - sources_.files.begin());
    Edits changes = edits_.contains(path) ? edits_.at(path) : Edits{};
    const std::vector<Span> once = pragmas_once(own.chars);
    for (const Span pragma : once) changes.replace(pragma, "");
    own = own.edited(changes);
    closed_.insert(path);
    for (std::size_t at = 0; at < own.chars.size(); ++at) {
      const Inclusion* inclusion = inclusion_at(path, own.origins[at]);
      if (inclusion == nullptr) {
        whole.append(own, {at, at + 1});
        continue;
      }
      append(inclusion->included, whole);
      at += inclusion->span.size() - 1;
    }
    if (once.empty()) closed_.erase(path);
  }

 private:
  static std::vector<Span> pragmas_once(const std::string& text) {
    std::vector<Span> found = directives_in(text);
    std::erase_if(found, [&](Span line) {
      return directive_name(text, line) != "pragma" || find_word(text, line, "once").empty();
    });
    return found;
  }

  [[nodiscard]] const Inclusion* inclusion_at(const fs::path& path, const Origin& origin) const {
    const auto found = std::ranges::find_if(sources_.inclusions, [&](const Inclusion& one) {
      return one.span.begin == origin.begin && !origin.is_expansion && one.file == path;
    });
    return found == sources_.inclusions.end() ? nullptr : &*found;
  }

  const Sources& sources_;
  const std::map<fs::path, Edits>& edits_;
  std::set<fs::path> closed_;  // being included, or included once and for all
};

}  // namespace

Text Sources::joined(const std::map<fs::path, Edits>& edits) const {
  Text whole;
  Joiner(*this, edits).append(files.front().path, whole);
  return whole;
}

SourceLine Program::line_of(const Node& node) const {
  const bool is_named =
      node.kind == Kind::function || node.kind == Kind::variable || node.kind == Kind::binary;
  const Origin& origin =
      text.origins.at(is_named && node.span.holds(node.name_at) ? node.name_at : node.span.begin);
  const SourceFile& file = sources.files.at(origin.file);
  return {
      file.name,
      static_cast<std::size_t>(std::count(file.text.begin(), file.text.begin() + origin.begin, '\n')) + 1};
}

const Node* Program::declaration_of(const Node& use) const {
  return use.declaration && declarations.contains(*use.declaration) ? declarations.at(*use.declaration)
                                                                    : nullptr;
}

Sources read_sources(const Launch& launch, const KernelFiles& files, Parser& parser,
                     const MacroProbe& probe) {
  return Reader(launch, files, parser, probe).sources();
}

std::shared_ptr<const Program> read_program(const Launch& launch, const KernelFiles& files, Parser& parser,
                                            const MacroProbe& probe) {
  Reader reader(launch, files, parser, probe);
  const auto program = std::make_shared<Program>(Program{reader.sources()});
  Text& text = program->text = reader.expanded(program->sources.joined());
  if (text.chars.size() > kLargestExpandedKiB * kKiB)
    throw Failure(fmt::format("with its macros expanded, it has more than {} KiB", kLargestExpandedKiB));
  text = with_one_kernel(text, reader.parse(text.chars, true).root, launch.kernel);
  for (std::size_t copies = 0;;) {
    program->root = reader.parse(text.chars, true).root;
    if (!copy_shared_helpers(text, program->root, copies)) break;
  }
  program->root.link();
  program->root.each([&](const Node& node) {
    if (node.kind == Kind::function || node.kind == Kind::parameter || node.kind == Kind::variable)
      program->declarations[node.name_at] = &node;
    if (node.is(Kind::function, launch.kernel) && node.has_body()) program->kernel = &node;
  });
  return program;
}

}  // namespace clwhy::why
