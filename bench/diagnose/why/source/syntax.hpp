// A syntax tree of OpenCL C, without parentheses and implicit conversions. Nothing here depends on libclang.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "diagnose/why/source/edit.hpp"

namespace clwhy::why {

enum class AddressSpace { in_private, global, local, constant };

struct Type {
  enum class Form { other, integer, real, pointer, array, record };

  Form form = Form::other;  // of a vector, its lanes'
  std::string name;         // without qualifiers: "float4", "struct Body"
  std::size_t bytes = 0;
  std::size_t alignment = 0;
  std::size_t lanes = 1;  // or an array's elements
  AddressSpace space = AddressSpace::in_private;
  bool is_volatile = false;
  std::vector<Type> inner;  // what a pointer points to, or an array or a vector holds

  [[nodiscard]] bool is_vector() const { return lanes > 1 && form != Form::array; }
  [[nodiscard]] bool is_array() const { return form == Form::array; }
  [[nodiscard]] bool is_address() const { return form == Form::pointer || form == Form::array; }
  [[nodiscard]] bool is_float() const { return name.starts_with("float") && form == Form::real; }
  [[nodiscard]] bool is_double() const { return name.starts_with("double") && form == Form::real; }
  [[nodiscard]] const Type& target() const { return inner.at(0); }
};

enum class Kind {
  other,
  nothing,   // a part of a `for` that was left out
  function,  // its parameters, then its body if it has one
  parameter,
  variable,  // the sizes of an array, then its first value
  declaration,
  block,
  if_statement,  // condition, then, else
  switch_statement,
  loop,  // start, condition, step and body, whichever keyword it has
  jump,  // return, break, continue or goto
  assembly,
  reference,
  literal,
  call,  // its arguments
  subscript,
  member,
  swizzle,
  unary,
  binary,
  assignment,
  conditional,
  cast,
  unevaluated,  // sizeof and its like
};

struct Node {
  Kind kind = Kind::other;
  std::string name;  // what it declares or refers to, or its operator or keyword
  Span span;
  Span outer;                              // with the parentheses around it
  std::size_t name_at = 0;                 // which also identifies a declaration
  std::optional<std::size_t> declaration;  // that of a variable or function in this text
  Type type;
  std::optional<double> value;  // where the compiler knows it
  std::vector<Node> children;
  const Node* parent = nullptr;

  [[nodiscard]] const Node& operator[](std::size_t index) const { return children.at(index); }
  [[nodiscard]] Span name_span() const { return {name_at, name_at + name.size()}; }
  [[nodiscard]] bool is(Kind wanted, std::string_view spelling) const {
    return kind == wanted && name == spelling;
  }
  [[nodiscard]] bool is_built_in() const { return kind == Kind::call && !declaration; }
  [[nodiscard]] bool is_step() const { return kind == Kind::unary && (name == "++" || name == "--"); }
  [[nodiscard]] bool has_body() const { return !children.empty() && children.back().kind == Kind::block; }
  [[nodiscard]] const Node& body() const { return children.back(); }

  // The nearest one around this node.
  [[nodiscard]] const Node* enclosing(Kind wanted) const;

  // Of this node and all below it, parents first.
  void each(const std::function<void(const Node&)>& visit) const;
  [[nodiscard]] bool has(const std::function<bool(const Node&)>& test) const;

  // Call it on the root, once that has its final address.
  void link();
};

constexpr std::size_t kLoopStart = 0;
constexpr std::size_t kLoopCondition = 1;
constexpr std::size_t kLoopStep = 2;

struct Inclusion {
  std::string file;
  Span span;
  std::string included;
};

struct Parsed {
  Node root;  // the declarations of the main file
  std::vector<Inclusion> inclusions;
  std::vector<Span> skipped;  // by #if
  std::vector<std::string> errors;
};

struct ParseRequest {
  std::string folder;
  std::string file;
  std::map<std::string, std::string> files;  // read in place of those on disk
  std::vector<std::string> options;
  bool wants_tree = true;  // without it, only the errors that stop the preprocessor count
};

}  // namespace clwhy::why
