// One launch of a kernel.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "describe/size.hpp"

namespace clwhy {

struct LocalBytes {
  std::size_t bytes = 0;

  bool operator==(const LocalBytes&) const = default;
};

// A scalar of a user's kernel, which takes its type from the kernel's signature.
struct Number {
  double value = 0;

  bool operator==(const Number&) const = default;
};

// A string names a buffer. Scalars have the kernel's own type: int, uint, ulong or float.
using Argument =
    std::variant<std::string, std::int32_t, std::uint32_t, std::uint64_t, float, LocalBytes, Number>;

// A size as a kernel's `int` argument.
inline std::int32_t as_int(std::size_t value) { return static_cast<std::int32_t>(value); }

struct Define {
  template <class T>
  Define(std::string macro, const T& value) : name(std::move(macro)), text(fmt::to_string(value)) {}

  std::string name;
  std::string text;

  bool operator==(const Define&) const = default;
};

// OpenCL's name for a type: "float", "float4".
inline std::string vector_of(const std::string& scalar, std::size_t lanes) {
  return lanes == 1 ? scalar : scalar + std::to_string(lanes);
}

// What a launch adds when its kernel is a user's and not one of ours.
struct UserCode {
  std::string folder;        // of the kernel's file
  std::string options;       // for the compiler
  std::string kernel_place;  // "blur.toml:23", for messages
  std::string args_place;

  bool operator==(const UserCode&) const = default;
};

struct Launch {
  std::string file;  // below kernels/, or in the user's folder
  std::string kernel;
  std::vector<Define> defines;
  std::vector<Argument> args;
  std::vector<std::size_t> global;  // rounded up to whole groups, so kernels check their bounds
  std::vector<std::size_t> local;
  std::optional<UserCode> user;
  std::string rewritten;  // source that takes the place of the file and its headers
  std::string added_options;

  bool operator==(const Launch&) const = default;

  // Each gives a changed copy. Defines add to those that the launch has.
  [[nodiscard]] Launch with_defines(const std::vector<Define>& more) const;
  [[nodiscard]] Launch over(std::size_t items) const;
  [[nodiscard]] Launch over(Size items) const;
  [[nodiscard]] Launch in_groups_of(std::size_t items) const;
  [[nodiscard]] Launch in_groups_of(Size items) const;
  template <class... Values>
  [[nodiscard]] Launch with_args(Values... values) const {
    Launch changed = *this;
    changed.args = {Argument(std::move(values))...};
    return changed;
  }

  [[nodiscard]] std::vector<std::size_t> rounded_global() const;
  [[nodiscard]] bool takes(const std::string& buffer) const;
};

// Starts a launch: kernel(file, name).with_args(...).over(count).in_groups_of(group).
inline Launch kernel(std::string file, std::string name) { return {std::move(file), std::move(name)}; }

}  // namespace clwhy
