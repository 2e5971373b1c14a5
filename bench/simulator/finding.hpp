// A fault that Oclgrind reports, reduced to what is the same for every work-item.
#pragma once

#include <string>
#include <vector>

namespace clwhy {

struct SourceLine {
  std::string file;
  std::size_t line = 0;

  bool operator<(const SourceLine& other) const {
    return file != other.file ? file < other.file : line < other.line;
  }
};

struct Finding {
  std::string what;
  std::string kernel;
  std::vector<SourceLine> lines;  // a race has two, unless they are the same
  std::string example;            // the work-items or the group in this one message

  [[nodiscard]] std::string headline() const;
};

// A message of an unknown kind is a finding too, in Oclgrind's own words.
Finding parse_finding(const std::string& message);

}  // namespace clwhy
