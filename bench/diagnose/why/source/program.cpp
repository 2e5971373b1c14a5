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

constexpr std::size_t kLargestExpandedKiB = 1024;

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
  Reader(const Launch& launch, const FileTexts& changed, const SourceReader& tools)
      : tools_(tools),
        source_(tools.files.with_headers(launch)),
        is_original_(changed.empty()),
        home_(launch.user ? fs::path(launch.user->folder) : kOwnKernels) {
    request_ = {launch.user ? home_ : "/",
                (home_ / launch.file).lexically_normal(),
                {},
                preprocessor_options(launch)};
    if (launch.user) request_.files[request_.file] = read_file(request_.file);
    for (const auto& file : launch.user ? decltype(embedded_kernels()){} : embedded_kernels()) {
      // libclang does not follow ".." through a folder that is not on disk.
      const fs::path from_beside = (home_ / launch.file).parent_path() / ".." / file.first;
      request_.files[from_beside] = request_.files[home_ / file.first] =
          changed.contains(home_ / file.first) ? changed.at(home_ / file.first)
                                               : tools.files.own_file(file.first);
    }
    for (const auto& [path, text] : changed) request_.files[path] = text;
    request_.files[kDeviceMacros] = tools.dialect.prelude(source_, defines(), tools.probe);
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
    Parsed parsed = parse_with_errors(text, wants_tree);
    if (!parsed.errors.empty()) throw Failure("libclang cannot parse it: " + parsed.errors.front());
    return parsed;
  }

  Parsed parse_with_errors(const std::string& text, bool wants_tree) {
    while (true) {
      ParseRequest request = request_;
      request.files[request.file] = wants_tree ? with_plain_constraints(text) : text;
      request.wants_tree = wants_tree;
      if (tools_.dialect.needs_full_header)
        request.options.insert(request.options.end(), {"-cl-no-stdinc", "-include", "opencl-c.h"});
      request.options.insert(request.options.end(), {"-include", kDeviceMacros});
      Parsed parsed = tools_.parser.parse(request);
      if (!wants_tree || !is_original_ || !tools_.dialect.learn_from(parsed.errors, tools_.probe))
        return parsed;
      request_.files[kDeviceMacros] = tools_.dialect.prelude(source_, defines(), tools_.probe);
    }
  }

  [[nodiscard]] std::vector<Define> defines() const {
    std::vector<Define> found;
    for (const std::string& option : request_.options) {
      const std::size_t equals = std::min(option.find('='), option.size());
      const std::string name = option.substr(2, equals - 2);
      if (option.starts_with("-U")) std::erase_if(found, [&](const Define& one) { return one.name == name; });
      if (option.starts_with("-D"))
        found.emplace_back(name, equals < option.size() ? option.substr(equals + 1) : "1");
    }
    return found;
  }

 private:
  const SourceReader& tools_;
  std::string source_;  // with its headers
  bool is_original_;    // so the device has built it, and an error is libclang's
  fs::path home_;
  ParseRequest request_;
};

class Joiner {
 public:
  explicit Joiner(const Sources& sources) : sources_(sources) {}

  void append(const fs::path& path, Text& whole) {
    if (closed_.contains(path)) return;
    const auto file = std::ranges::find(sources_.files, path, &SourceFile::path);
    Text own = text_of(*file, file - sources_.files.begin());
    Edits changes;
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
  std::set<fs::path> closed_;  // being included, or included once and for all
};

// libclang ends a range in the middle of the #elif whose branch is taken.
std::vector<Span> to_whole_directives(std::vector<Span> skipped, const std::string& text) {
  for (const Span directive : directives_in(text)) {
    for (Span& span : skipped) {
      if (directive.holds(span.end)) span.end = directive.end;
    }
  }
  return skipped;
}

// A header that is included twice is skipped the second time, and that does not count.
std::vector<Origin> never_compiled(const Text& text, const std::vector<Span>& skipped) {
  std::vector<bool> is_skipped(text.chars.size());
  for (const Span span : skipped) std::fill_n(is_skipped.begin() + span.begin, span.size(), true);
  std::set<std::pair<std::uint32_t, std::uint32_t>> left_out;
  for (std::size_t at = 0; at < text.chars.size(); ++at) {
    if (is_skipped[at]) left_out.emplace(text.origins[at].file, text.origins[at].begin);
  }
  for (std::size_t at = 0; at < text.chars.size() && !left_out.empty(); ++at) {
    if (!is_skipped[at]) left_out.erase({text.origins[at].file, text.origins[at].begin});
  }
  std::vector<Origin> runs;
  for (const auto& [file, at] : left_out) {
    if (runs.empty() || runs.back().file != file || runs.back().end != at) runs.push_back({file, at, at});
    ++runs.back().end;
  }
  return runs;
}

}  // namespace

Text Sources::joined() const {
  Text whole;
  Joiner(*this).append(files.front().path, whole);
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

Sources read_sources(const Launch& launch, const FileTexts& changed, const SourceReader& reader) {
  return Reader(launch, changed, reader).sources();
}

std::shared_ptr<const Program> read_program(const Launch& launch, const FileTexts& changed,
                                            const SourceReader& tools) {
  Reader reader(launch, changed, tools);
  const auto program = std::make_shared<Program>(Program{reader.sources(), reader.defines()});
  const Text whole = program->sources.joined();
  const std::vector<Span> skipped = reader.parse(whole.chars, false).skipped;
  program->skipped = never_compiled(whole, to_whole_directives(skipped, whole.chars));
  ExpandedText expanded = expand_macros(whole, skipped, program->defines, kLargestExpandedKiB * kKiB);
  program->paths = std::move(expanded.paths);
  Text& text = program->text = std::move(expanded.text);
  // An error in a function that the kernel does not call goes with that function.
  text = with_one_kernel(text, reader.parse_with_errors(text.chars, true).root, launch.kernel);
  for (std::size_t copies = 0;;) {
    program->root = reader.parse(text.chars, true).root;
    if (!copy_shared_helpers(text, program->root, copies)) break;
  }
  program->unknown_functions = tools.dialect.functions;
  program->root.link();
  program->root.each([&](const Node& node) {
    if (node.kind == Kind::function || node.kind == Kind::parameter || node.kind == Kind::variable)
      program->declarations[node.name_at] = &node;
    if (node.is(Kind::function, launch.kernel) && node.has_body()) program->kernel = &node;
  });
  return program;
}

}  // namespace clwhy::why
