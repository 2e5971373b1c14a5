#include "diagnose/simulator.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "run/supervisor.hpp"

namespace clwhy {
namespace {

constexpr const char* kInside = "CLWHY_INSIDE_OCLGRIND";

}  // namespace

DeviceInfo enter_simulator(const std::vector<std::string>& command_line, const std::string& purpose,
                           std::vector<std::string> oclgrind_flags) {
  if (std::getenv(kInside) != nullptr) return describe_device(kSimulator);
  setenv(kInside, "1", 1);
  // Left over from the user's own work with Oclgrind, these would hide its findings.
  for (const char* variable : {"OCLGRIND_LOG", "OCLGRIND_QUICK", "OCLGRIND_INTERACTIVE"}) unsetenv(variable);

  // Its own limits are below a GPU's. Past --max-errors, it would call every later case clean.
  std::vector<std::string> words{"oclgrind", "--local-mem-size", "65536", "--max-errors", "2000000000"};
  std::ranges::move(oclgrind_flags, std::back_inserter(words));
  words.push_back(std::filesystem::read_symlink("/proc/self/exe"));
  words.insert(words.end(), command_line.begin(), command_line.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers.front(), pointers.data());
  const std::string cause = std::strerror(errno);
  throw Refusal(fmt::format("{} needs Oclgrind, and cannot start it: {}. {}", purpose, cause,
                            how_to_get_oclgrind("oclgrind")));
}

std::string how_to_get_oclgrind(const std::string& packages) {
  return fmt::format(
      "Install it with apt install {}, or where there is no such package, as on Debian 13, build it from "
      "github.com/jrprice/Oclgrind",
      packages);
}

// Oclgrind lives in this process, and writes each message to std::cerr in one piece.
SimulatorLog::SimulatorLog(std::function<void(const std::string&)> listener)
    : listener_(std::move(listener)), before_(std::cerr.rdbuf(this)) {}

SimulatorLog::~SimulatorLog() { std::cerr.rdbuf(before_); }

int SimulatorLog::sync() {
  const std::string message = str();
  str("");
  if (message.find_first_not_of(" \t\n") != std::string::npos) listener_(message);
  return 0;
}

}  // namespace clwhy
