// Runs the user's program with the layer in its OpenCL loader.
#pragma once

#include "capture/keeper.hpp"
#include "capture/loader.hpp"
#include "capture/spool_owner.hpp"

namespace clwhy::capture {

struct Ended : Exit {
  bool had_loader = false;  // one with layers was found for it
};

class Command {
 public:
  explicit Command(std::vector<std::string> words);

  // It lasts as long as the command, and is removed even if clwhy is killed.
  [[nodiscard]] const std::filesystem::path& scratch_folder() const { return links_.folder(); }

  // `settings` are the layer's variables. `output`, if there is one, takes the program's stdout and stderr.
  // Refuses if the program cannot be started.
  [[nodiscard]] Ended run(const Spool& spool, const Environment& settings,
                          const std::filesystem::path& output = {}) const;

 private:
  std::vector<std::string> words_;
  Links links_;
  Environment variables_;
};

// "exit code 3", "signal 11"
std::string ending_text(int status);

}  // namespace clwhy::capture
