// One launch of a kernel.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "describe/image_format.hpp"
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

// The same for the lanes of a vector or the members of a struct, in their order.
struct Numbers {
  std::vector<double> values;
  std::string nesting;  // with a # for each: "{#, {#, #}}"

  bool operator==(const Numbers&) const = default;
};

// A value of any type, as it lies in memory.
struct RawValue {
  std::vector<std::uint8_t> bytes;

  bool operator==(const RawValue&) const = default;
};

template <class T>
RawValue by_value(const T& value) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(&value);
  return {{first, first + sizeof(T)}};
}

struct NullPointer {
  bool operator==(const NullPointer&) const = default;
};

// A string names a buffer or an image. Scalars have the kernel's own type: int, uint, ulong or float.
using Argument = std::variant<std::string, std::int32_t, std::uint32_t, std::uint64_t, float, LocalBytes,
                              Number, Numbers, RawValue, ImageSampler, NullPointer>;

// How an argument sees its buffer.
struct View {
  std::size_t offset = 0;  // in the buffer's elements
  bool is_cast = false;    // the pointer may have another type

  bool operator==(const View&) const = default;
};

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
  std::size_t position = 0;  // among its variant's launches in the file, before any is repeated

  // For each side of the group, the number or the defines that equal it whatever the parameters are.
  std::vector<std::set<std::string>> group_spellings;
  bool may_leave_group_open = false;  // for other parameters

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
  std::map<std::size_t, View> views;  // by the argument's index
  std::vector<std::size_t> global_offset;
  bool rounds_up = true;  // or else the last groups are smaller, where the device allows that

  bool operator==(const Launch&) const = default;

  // Each gives a changed copy. Defines add to those that the launch has.
  [[nodiscard]] Launch with_defines(const std::vector<Define>& more) const;
  [[nodiscard]] Launch over(std::size_t items) const;
  [[nodiscard]] Launch over(Size items) const;
  [[nodiscard]] Launch in_groups_of(std::size_t items) const;
  [[nodiscard]] Launch in_groups_of(Size items) const;
  [[nodiscard]] Launch starting_at(std::vector<std::size_t> first_ids) const;
  [[nodiscard]] Launch with_buffer_offset(std::size_t argument, std::size_t elements) const;
  template <class... Values>
  [[nodiscard]] Launch with_args(Values... values) const {
    Launch changed = *this;
    changed.args = {Argument(std::move(values))...};
    return changed;
  }

  [[nodiscard]] std::vector<std::size_t> rounded_global() const;
  [[nodiscard]] std::vector<std::size_t> launched_global() const {
    return rounds_up ? rounded_global() : global;
  }
  [[nodiscard]] View view_of(std::size_t argument) const {
    return views.contains(argument) ? views.at(argument) : View{};
  }
  [[nodiscard]] bool takes(const std::string& buffer) const;
  [[nodiscard]] bool has_option(const std::string& start) const;  // among ours or the user's
};

// Starts a launch: kernel(file, name).with_args(...).over(count).in_groups_of(group).
inline Launch kernel(std::string file, std::string name) { return {std::move(file), std::move(name)}; }

// These launches, so many times over.
std::vector<Launch> repeated(const std::vector<Launch>& launches, std::size_t times);

}  // namespace clwhy
