// A problem is what its variants share: buffers, the right answer, and the work that counts as useful.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "describe/axis.hpp"
#include "describe/element.hpp"
#include "describe/image_format.hpp"

namespace clwhy {

struct Case;

// An element passes within absolute + relative * |expected| + typical * the scale of its lane, which is
// about the median |expected| there (run/scales.hpp). The default demands equality.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  double typical = 0;
};

enum class Role { input, output, scratch };

struct Buffer {
  std::string name;
  Element element;
  std::size_t count = 0;
  Role role = Role::input;
  std::function<void(std::span<std::byte>)> fill;
  std::function<void(std::span<std::byte>)>
      expect;                          // an output's right values, where no reference gives them
  std::optional<Tolerance> tolerance;  // in place of the problem's
  std::optional<ImageFormat> image;
  std::string stands_for;  // another output, whose right values this one has in its own type
  std::function<void(std::span<std::byte>)> captured;  // what an output held on another device

  // Such an output or scratch buffer is filled again before every run.
  [[nodiscard]] bool is_in_place() const { return role != Role::input && fill; }
  [[nodiscard]] std::size_t element_bytes() const { return size_of(element); }
  [[nodiscard]] std::size_t bytes() const { return count * element_bytes(); }
};

// Floats lie in [low, high); integers take every value. The name seeds the generator.
Buffer random_input(std::string name, Element element, std::size_t count, double low, double high);

template <class T>
std::span<T> view_as(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
Buffer input(std::string name, std::size_t count, double low = -1, double high = 1) {
  return random_input(std::move(name), T{}, count, low, high);
}

template <class T>
Buffer input(std::string name, std::size_t count, std::function<void(std::span<T>)> fill) {
  return {std::move(name), T{}, count, Role::input,
          [fill = std::move(fill)](std::span<std::byte> bytes) { fill(view_as<T>(bytes)); }};
}

template <class T>
Buffer output(std::string name, std::size_t count) {
  return {std::move(name), T{}, count, Role::output, {}};
}

template <class T>
Buffer scratch(std::string name, std::size_t count) {
  return {std::move(name), T{}, count, Role::scratch, {}};
}

// The buffer as an image, whose format then gives its count.
Buffer as_image(Buffer buffer, ImageFormat format);

// A problem's buffers by name, as a reference or a peer sees them.
struct Arrays {
  std::map<std::string, std::span<std::byte>> bytes;

  template <class T>
  [[nodiscard]] std::span<T> get(const std::string& name) const {
    return view_as<T>(bytes.at(name));
  }
};

using Routine = std::function<void(const Arrays&)>;

// The worst rounding error of a float sum of `terms` products whose magnitudes add up to `magnitude`.
Tolerance sum_tolerance(double terms, double magnitude);

// Which bandwidth ceiling the useful bytes are held against.
enum class Traffic { copy, read, write, none };

struct Problem {
  std::vector<Buffer> buffers;
  Routine reference;  // writes every output
  Tolerance tolerance;
  std::optional<double> useful_bytes;  // default: every buffer once
  double flops = 0;
  Traffic traffic = Traffic::copy;
  std::map<std::string, double> rates;  // counter name -> amount per run, reported per second
  std::string note;                     // for the label: a size that the name does not carry
  std::shared_ptr<const Case> control;  // in place of a reference: what this writes counts as right
  bool unverified = false;              // nothing says what some of the outputs should hold
  std::vector<Param> params;            // its size, where the names of its cases do not carry it
  bool is_users = false;                // it comes from an experiment file
  double dependent_steps = 0;           // of a run whose time is all latency, for the counter latency_ns
};

// On all cores: the first touch of fresh pages costs more than the copy itself.
void copy_bytes(std::span<const std::byte> from, std::byte* to);

// "out" must equal "in".
template <class T>
Problem copy_problem(std::size_t count) {
  const auto reference = [](const Arrays& arrays) {
    copy_bytes(arrays.bytes.at("in"), arrays.bytes.at("out").data());
  };
  return {.buffers = {input<T>("in", count), output<T>("out", count)}, .reference = reference};
}

using ProblemPtr = std::shared_ptr<const Problem>;

// Cases that hold the same pointer share buffers and one computation of the reference.
inline ProblemPtr share(Problem problem) { return std::make_shared<const Problem>(std::move(problem)); }

// A double, so that absurd sizes are refused instead of wrapping around.
double total_bytes(const std::vector<Buffer>& buffers);

}  // namespace clwhy
