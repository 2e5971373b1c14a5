// Runs a program under a process of its own, the keeper, which stands between clwhy and the program.
//
// The program stays in clwhy's process group, so the terminal works as it does without clwhy. A signal to
// that group reaches the program directly, and one to clwhy alone must be passed on. Only a second process in
// the group can tell the two apart. The keeper also adopts the program's orphans, and outlives a SIGKILL of
// clwhy.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clwhy::capture {

struct Invocation {
  std::vector<std::string> words;
  std::vector<std::string> environment;        // NAME=value
  std::vector<std::filesystem::path> scratch;  // folders to remove if clwhy is killed
  std::filesystem::path output;                // if there is one, it takes the program's stdout and stderr
};

struct Exit {
  int status = 0;        // an exit code, or a signal's number negated
  int interruption = 0;  // a signal that asked clwhy to end meanwhile
  double seconds = 0;    // from the program's start to its end
};

// Refuses if the program cannot be started.
Exit run_kept(Invocation invocation);

}  // namespace clwhy::capture
