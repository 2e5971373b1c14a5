// Moves a kernel's body into a function, so that the kernel can call it in two ways.
#pragma once

#include "diagnose/why/transforms/code.hpp"

namespace clwhy::why {

class BodyFunction {
 public:
  // Throws Unsupported.
  BodyFunction(const Workpiece& piece, Draft& draft);

  [[nodiscard]] const std::string& name() const { return name_; }

  // A statement of the kernel. The parameters in `changed` get those arguments in place of their own.
  [[nodiscard]] std::string call(const std::string& function,
                                 const std::map<std::string, std::string>& changed = {}) const;

  // The call of the body from a function with the same parameters.
  [[nodiscard]] std::string forwarded() const;

  // That of a function with the same parameters, of which these are restrict.
  [[nodiscard]] std::string head(const std::string& function, const Variables& restricted = {}) const;

  // `between` follows the function, and the kernel then runs `lines`.
  void write(const std::string& between, const std::string& lines);

 private:
  const Workpiece& piece_;
  Editor& editor_;
  std::string name_;
  Nodes declarations_;  // of local memory, which only a kernel can have
  Nodes locals_;
};

// What goes before the name of a pointer to make it restrict.
std::string restrict_word(const Node& parameter, const Workpiece& piece);

}  // namespace clwhy::why
