// What a device's compiler knows and libclang does not: its macros, its built-ins and its inline assembly.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "describe/launch.hpp"

namespace clwhy::why {

// Each question is a macro's name, or "defined NAME". The answers are the values of the macros that the
// device's compiler defines, and 1 for each of the other questions that holds.
using MacroProbe = std::function<std::map<std::string, std::int64_t>(const std::set<std::string>&)>;

// It grows with each error that libclang reports of a build.
struct Dialect {
  bool needs_full_header = false;   // which declares the vendors' extensions, and is slow to parse
  std::set<std::string> macros;     // that the code uses outside #if
  std::set<std::string> functions;  // that no header declares, whose types are guessed

  // Returns whether another parse may do better.
  bool learn_from(const std::vector<std::string>& errors, const MacroProbe& probe);

  // What libclang reads ahead of `source`, which holds the headers too.
  [[nodiscard]] std::string prelude(const std::string& source, const std::vector<Define>& defines,
                                    const MacroProbe& probe) const;
};

// The same text, in which every operand of inline assembly asks for a plain register.
std::string with_plain_constraints(std::string text);

}  // namespace clwhy::why
