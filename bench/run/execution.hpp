// A case bound to its memory and ready to run.
#pragma once

#include "describe/case.hpp"
#include "run/workspace.hpp"

namespace clwhy {

class Programs;

class Execution {
 public:
  Execution() = default;
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  virtual ~Execution() = default;

  // Runs `count` times back to back and waits. Returns the seconds that profiling events count for
  // the last of them, or 0 where there are none.
  virtual double run(std::size_t count) = 0;
  [[nodiscard]] virtual bool has_events() const { return false; }

  // When the last run began by the device's clock, in nanoseconds. It shows how coarsely that clock ticks.
  [[nodiscard]] virtual std::optional<std::uint64_t> last_start() const { return std::nullopt; }
  [[nodiscard]] virtual std::size_t launches() const { return 1; }
  [[nodiscard]] virtual std::size_t warm_up_runs() const { return 1; }

  // The event time of each launch in the last run.
  [[nodiscard]] virtual std::vector<double> launch_seconds() const { return {}; }

  // Refills the buffers that a run updates in place, and says whether there are any.
  virtual bool restore() { return false; }

  // Where this execution keeps a buffer.
  virtual Storage& storage(const std::string& name) = 0;

  // The bytes of a buffer that its kernels need not write.
  [[nodiscard]] virtual Padding padding(const std::string& /*name*/) const { return {}; }

  // The size of what a user's kernel takes an output to be an array of; 0 where that is unknown.
  [[nodiscard]] virtual std::size_t record_bytes(const std::string& /*name*/) const { return 0; }

  // What a message about a wrong result or a crash should add.
  [[nodiscard]] virtual std::string caveat() const { return ""; }

  // Registers, local and private bytes, as counters.
  [[nodiscard]] virtual std::map<std::string, double> resources() const { return {}; }
};

// Returns the seconds that the events count in all, or 0 if the driver keeps no times.
double wait_for(const std::vector<cl::Event>& events);

// Says so if a user's launch runs more work-items than it asks for.
std::string rounding_caveat(const std::vector<Launch>& launches);

std::unique_ptr<Execution> start_kernels(const Case& variant, const std::vector<Launch>& launches,
                                         Workspace& workspace, Programs& programs);

// A routine that works on plain pointers into its own copy of the buffers, on the host or through CUDA.
template <class PointerStorage>
class RoutineExecution : public Execution {
 public:
  RoutineExecution(Workspace& workspace, Routine routine) : routine_(std::move(routine)) {
    for (const Buffer& buffer : workspace.problem().buffers) {
      PointerStorage& memory = memory_.try_emplace(buffer.name, buffer.bytes()).first->second;
      if (buffer.role == Role::input) memory.write(0, workspace.expected(buffer));
      arrays_.bytes[buffer.name] = memory.data();
    }
  }

  double run(std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) routine_(arrays_);
    return 0;
  }

  Storage& storage(const std::string& name) override { return memory_.at(name); }

 private:
  Routine routine_;
  std::map<std::string, PointerStorage> memory_;
  Arrays arrays_;
};

}  // namespace clwhy
