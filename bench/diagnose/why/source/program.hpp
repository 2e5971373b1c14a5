// One kernel's source in the form that is easiest to rewrite: a single text with its headers in place and its
// macros expanded, without the other kernels, and with a copy of a helper function for each call that passes
// it pointers.
#pragma once

#include <memory>

#include "diagnose/why/source/parser.hpp"
#include "diagnose/why/source/text.hpp"
#include "run/kernel_files.hpp"

namespace clwhy::why {

// A launch's files, and the #include lines that join them.
struct Sources {
  std::vector<SourceFile> files;  // the main one first
  std::vector<Inclusion> inclusions;

  // With the headers in place, and with these edits made to the files of these paths.
  [[nodiscard]] Text joined(const std::map<std::filesystem::path, Edits>& edits = {}) const;
};

struct Program {
  Sources sources;
  Text text;
  Node root;
  const Node* kernel = nullptr;
  std::map<std::size_t, const Node*> declarations;

  [[nodiscard]] SourceLine line_of(const Node& node) const;
  [[nodiscard]] const Node* declaration_of(const Node& use) const;
  [[nodiscard]] std::string spelling(const Node& node) const { return node.outer.of(text.chars); }
};

// Gives the values of those of these macros that the device's compiler defines.
using MacroProbe = std::function<std::map<std::string, std::int64_t>(const std::set<std::string>&)>;

// Both throw a Failure that says why the source cannot be read.
Sources read_sources(const Launch& launch, const KernelFiles& files, Parser& parser, const MacroProbe& probe);
std::shared_ptr<const Program> read_program(const Launch& launch, const KernelFiles& files, Parser& parser,
                                            const MacroProbe& probe);

}  // namespace clwhy::why
