#pragma once

#include <set>

#include "diagnose/finding.hpp"

namespace clwhy {

// "k.cl:9,10 grid.h:4", cut short after `most` lines.
inline std::string places_text(const std::set<SourceLine>& places, std::size_t most) {
  std::string text;
  const std::string* file = nullptr;
  for (const SourceLine& place : places) {
    if (most-- == 0) return text + ",…";
    text += file != nullptr && *file == place.file ? "," : (text.empty() ? "" : " ") + place.file + ":";
    text += std::to_string(place.line);
    file = &place.file;
  }
  return text;
}

}  // namespace clwhy
