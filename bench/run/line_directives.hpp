// The simulator's reports quote the files that are there, whatever their #line directives call them.
#pragma once

#include "describe/launch.hpp"

namespace clwhy {

std::string without_line_directives(const std::string& source);

// While it lives, its options make Oclgrind's clang read a user's headers without those directives.
class HeadersWithoutLines {
 public:
  explicit HeadersWithoutLines(const Launch& launch);
  HeadersWithoutLines(const HeadersWithoutLines&) = delete;
  HeadersWithoutLines& operator=(const HeadersWithoutLines&) = delete;
  ~HeadersWithoutLines();

  // For a build in the folder of the launch's source.
  [[nodiscard]] const std::string& options() const { return options_; }

 private:
  std::vector<int> copies_;
  std::string options_;
};

}  // namespace clwhy
