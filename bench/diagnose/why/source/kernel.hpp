// What a kernel does, as far as its source tells: the memory that it reaches, its accesses, loops and
// branches.
#pragma once

#include <set>

#include "diagnose/why/source/program.hpp"

namespace clwhy::why {

// A variable, or what a parameter of the kernel points to.
struct Location {
  const Node* declaration = nullptr;
  bool is_pointee = false;

  [[nodiscard]] AddressSpace space() const {
    return is_pointee ? declaration->type.target().space : declaration->type.space;
  }
  [[nodiscard]] const std::string& name() const { return declaration->name; }

  // By position, so that every run lists them in one order.
  auto operator<=>(const Location& other) const {
    return std::pair(declaration->name_at, is_pointee) <=>
           std::pair(other.declaration->name_at, other.is_pointee);
  }
  bool operator==(const Location&) const = default;
};

using Locations = std::set<Location>;

// One place in the source that reads or writes memory other than private.
struct Access {
  enum class Form {
    plain,
    lane,         // one lane of a vector
    vector_call,  // vloadn or vstoren
    atomic,
    opaque,  // some other built-in gets the pointer
  };

  const Node* node = nullptr;
  const Node* pointer = nullptr;  // of a call
  Form form = Form::plain;
  Locations targets;
  bool loads = false;
  bool stores = false;
  Type type;
  std::size_t bytes = 0;
  std::size_t alignment = 0;
  std::size_t lane_offset = 0;  // in bytes
  bool is_part = false;         // of a struct or a vector, or a whole one that may be used in part

  [[nodiscard]] bool can_move() const { return form != Form::opaque && targets.size() == 1; }
  [[nodiscard]] bool is_volatile() const { return type.is_volatile || form == Form::atomic; }
  [[nodiscard]] const Location& target() const { return *targets.begin(); }
};

class Kernel {
 public:
  // `same_buffer` has, for each parameter, the one that stands for all that are given its buffer.
  Kernel(std::shared_ptr<const Program> program, const std::vector<std::size_t>& same_buffer);

  [[nodiscard]] const Program& program() const { return *program_; }
  [[nodiscard]] const Node& function() const { return *program_->kernel; }
  [[nodiscard]] std::size_t parameter_count() const { return function().children.size() - 1; }
  [[nodiscard]] const std::vector<Access>& accesses() const { return accesses_; }
  [[nodiscard]] const Access* access_at(const Node& node) const;

  // In the kernel and the functions that it calls.
  [[nodiscard]] std::vector<const Node*> find(const std::function<bool(const Node&)>& test) const;
  [[nodiscard]] std::vector<const Node*> find(Kind kind) const;

  // Whether the node, or a function that it calls, has one that passes the test.
  [[nodiscard]] bool reaches(const Node& node, const std::function<bool(const Node&)>& test) const;

  // The same, through whatever is assigned to the variables in an expression.
  [[nodiscard]] bool depends_on(const Node& expression, const std::function<bool(const Node&)>& test) const;

  // What an expression designates, and what it points to.
  [[nodiscard]] Locations locations(const Node& place) const;
  [[nodiscard]] Locations targets(const Node& pointer) const;

  // Whether the variable is assigned below `scope`, or its address taken, other than by `but`.
  [[nodiscard]] bool changes(const Node& variable, const Node& scope, const Node* but = nullptr) const;

  // Why the flow of its values cannot be followed, or nothing.
  [[nodiscard]] const std::string& obscurity() const { return obscurity_; }

 private:
  void follow_pointers(const std::vector<std::size_t>& same_buffer);
  void find_access(const Node& node);
  void find_call_accesses(const Node& call);
  void add(Access access);
  [[nodiscard]] bool uses_every_lane(const Node& load) const;

  std::shared_ptr<const Program> program_;
  std::map<Location, Locations> points_to_;
  std::map<const Node*, std::vector<const Node*>>
      assigned_;  // to a variable or parameter, or returned by a function
  std::vector<Access> accesses_;
  std::string obscurity_;
};

// A name, an element, a member or lanes: something that can be assigned to.
bool is_place(const Node& node);

// The first value of a variable, if it has one.
const Node* initialiser_of(const Node& variable);

bool is_atomic(const Node& node);
bool is_barrier(const Node& node);
bool reads_image(const Node& node);
bool writes_image(const Node& node);

// A call that all work-items of a group must reach.
bool is_collective(const Node& node);

}  // namespace clwhy::why
