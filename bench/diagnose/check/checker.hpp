// The worker's side of --check: it runs one case, and passes on what Oclgrind says of it.
#pragma once

#include "diagnose/simulator_message.hpp"
#include "run/session.hpp"

namespace clwhy {

struct Subject {
  const Case* variant = nullptr;
  bool is_second_kernel = false;  // the CPU kernel of a variant that has two
  bool is_tracked = true;         // for uninitialised values

  [[nodiscard]] std::string title() const {
    return variant->name.text() + (is_second_kernel ? " (CPU kernel)" : "") +
           (is_tracked ? "" : " (Oclgrind cannot check it for uninitialised values)");
  }
};

enum class Run {
  as_it_is,
  its_control,
  without_control,
  awaiting_copies,  // at once, since Oclgrind makes a copy only at its wait, and blames that line
};

class Checker {
 public:
  explicit Checker(std::filesystem::path kernel_dir) : kernel_dir_(std::move(kernel_dir)) {}

  Programs& programs() { return session_for({}).programs(); }

  // Throws Unsupported if the simulator cannot run it, and Failure at a wrong result.
  void check(const Subject& subject, Run run, const std::function<void(const SimulatorMessage&)>& tell);

 private:
  const Device& device_for(const Subject& subject);
  Session& session_for(const Subject& subject);
  void start(const Subject& subject, Run run);

  std::filesystem::path kernel_dir_;
  std::map<bool, Device> devices_;
  std::map<std::pair<bool, bool>, Session> sessions_;  // a variant's two kernels go by one name
};

}  // namespace clwhy
