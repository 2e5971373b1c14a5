// One kernel's source in the form that is easiest to rewrite: a single text with its headers in place and its
// macros expanded, without the other kernels, and with a copy of a helper function for each call that passes
// it pointers.
#pragma once

#include <memory>

#include "diagnose/why/source/dialect.hpp"
#include "diagnose/why/source/macros.hpp"
#include "diagnose/why/source/parser.hpp"
#include "run/kernel_files.hpp"

namespace clwhy::why {

// A launch's files, and the #include lines that join them.
struct Sources {
  std::vector<SourceFile> files;  // the main one first
  std::vector<Inclusion> inclusions;

  // With the headers in place.
  [[nodiscard]] Text joined() const;
};

struct Program {
  Sources sources;
  std::vector<Define> defines;              // of the build options
  std::vector<Origin> skipped;              // what #if leaves out of the files
  std::set<std::string> unknown_functions;  // of the device's compiler
  Text text;
  std::vector<TokenPath> paths;
  Node root;
  const Node* kernel = nullptr;
  std::map<std::size_t, const Node*> declarations;

  [[nodiscard]] SourceLine line_of(const Node& node) const;
  [[nodiscard]] const Node* declaration_of(const Node& use) const;
  [[nodiscard]] std::string spelling(const Node& node) const { return node.outer.of(text.chars); }
};

// Texts that take the place of the files of these paths.
using FileTexts = std::map<std::filesystem::path, std::string>;

struct SourceReader {
  const KernelFiles& files;
  Parser& parser;
  MacroProbe probe;
  Dialect& dialect;
};

// Both throw a Failure that says why the source cannot be read.
Sources read_sources(const Launch& launch, const FileTexts& changed, const SourceReader& reader);
std::shared_ptr<const Program> read_program(const Launch& launch, const FileTexts& changed,
                                            const SourceReader& reader);

}  // namespace clwhy::why
