#include "diagnose/why/patch/diff.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clwhy::why {

std::string unified_diff(const std::string& name, const std::string& old_text, const std::string& new_text) {
  const int old = memfd_create("original", 0);
  const std::string old_path = "/proc/self/fd/" + std::to_string(old);
  const int in = memfd_create("patched", MFD_CLOEXEC);
  const int out = memfd_create("diff", MFD_CLOEXEC);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, in, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, out, STDOUT_FILENO);
  const std::string label =
      name + (name.find(' ') == std::string::npos ? "" : "\t");  // which ends a name with spaces
  const std::string before = "a/" + label;
  const std::string after = "b/" + label;
  const std::array<const char*, 10> command{
      "diff", "-ua", "--label", before.c_str(), "--label", after.c_str(), "--", old_path.c_str(), "-"};
  pid_t child = 0;
  int status = 0;
  const bool has_run = pwrite(old, old_text.data(), old_text.size(), 0) == std::ssize(old_text) &&
                       pwrite(in, new_text.data(), new_text.size(), 0) == std::ssize(new_text) &&
                       posix_spawnp(&child, "diff", &streams, nullptr,
                                    const_cast<char* const*>(command.data()), environ) == 0 &&
                       waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) <= 1;
  std::string diff = has_run ? read_file("/proc/self/fd/" + std::to_string(out)) : "";
  posix_spawn_file_actions_destroy(&streams);
  close(old);
  close(in);
  close(out);
  if (!has_run) throw Refusal("--why needs the program diff, which did not run on " + name);
  return diff;
}

}  // namespace clwhy::why
