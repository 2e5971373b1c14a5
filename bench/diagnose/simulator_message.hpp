// A fault that Oclgrind reports, reduced to what is the same for every work-item.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/places.hpp"

namespace clwhy {

struct SimulatorMessage {
  static constexpr std::string_view kOutOfBounds = "out of bounds";
  static constexpr std::string_view kRace = "race";
  static constexpr std::string_view kUninitialised = "uninitialised";
  static constexpr std::string_view kNotAwaited = "copy not awaited";
  static constexpr std::string_view kNote = "note";  // no fault

  std::string kind;  // our word for it, if we have one
  std::string what;  // Oclgrind's words
  std::string kernel;
  std::vector<SourceLine> lines;  // a race has two, unless they are the same
  std::string example;            // the work-items or the group in this one message
  bool is_by_group = false;       // under --check, only an asynchronous copy is

  [[nodiscard]] std::string headline() const;
  [[nodiscard]] bool is_out_of_bounds() const { return kind == kOutOfBounds; }
  [[nodiscard]] bool is_copy_out_of_bounds() const { return is_by_group && is_out_of_bounds(); }
};

// A message of an unknown kind is kept too, in Oclgrind's own words.
SimulatorMessage parse_message(const std::string& message);

}  // namespace clwhy
