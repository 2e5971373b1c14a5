// The loader layer behind --capture and --try. Each part fills in the calls that it watches, and passes them
// on. Nothing that goes wrong here may reach the program. Inside a call that does not block, the layer waits
// for nothing, asks about no earlier command, and holds no lock while it calls the driver.
#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace clwhy::capture {

// The next layer, or the driver.
const cl_icd_dispatch& next();

void watch_platforms(cl_icd_dispatch& calls);
void watch_queues(cl_icd_dispatch& calls);
void watch_programs(cl_icd_dispatch& calls);
void watch_objects(cl_icd_dispatch& calls);
void watch_kernels(cl_icd_dispatch& calls);
void watch_events(cl_icd_dispatch& calls);
void watch_commands(cl_icd_dispatch& calls);
void watch_launches(cl_icd_dispatch& calls);
void watch_extensions(cl_icd_dispatch& calls);
void replace_launches(cl_icd_dispatch& calls);

// Around whatever `calls` has so far.
void time_calls(cl_icd_dispatch& calls);

// Or else it runs for --try, and keeps no account.
bool is_capturing();

template <class Work>
void quietly(const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    return;
  }
}

// One object for each type. It is never destroyed, since a program can call OpenCL from its own destructors.
template <class T>
T& lasting() {
  static T* const only = new T;
  return *only;
}

// What is known of the program's objects of one kind.
template <class Handle, class Facts>
class Registry {
 public:
  void put(Handle handle, Facts facts) {
    const std::lock_guard lock(mutex_);
    if (handle != nullptr) known_.insert_or_assign(handle, std::move(facts));
  }

  void erase(Handle handle) {
    const std::lock_guard lock(mutex_);
    known_.erase(handle);
  }

  // Under the lock, so `use` must not call the driver. It is not called for an unknown handle.
  template <class Use>
  void with(Handle handle, const Use& use) {
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(handle); found != known_.end()) use(found->second);
  }

  std::optional<Facts> find(Handle handle) {
    std::optional<Facts> copy;
    with(handle, [&](const Facts& facts) { copy = facts; });
    return copy;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Handle, Facts> known_;
};

using Event = std::shared_ptr<_cl_event>;
using Memory = std::shared_ptr<_cl_mem>;
using Queue = std::shared_ptr<_cl_command_queue>;

// Takes over one reference.
template <class Object>
std::shared_ptr<Object> owned(Object* handle, cl_int (*release)(Object*)) {
  return handle != nullptr ? std::shared_ptr<Object>(handle, release) : nullptr;
}

// From one of the clGet...Info calls. Zero if it fails.
template <class T, class Query, class Handle>
T info(Query query, Handle handle, cl_uint what) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  query(handle, what, sizeof(T), &value, nullptr);
  return value;
}

template <class Query, class Handle>
std::string text_info(Query query, Handle handle, cl_uint what) {
  std::size_t size = 0;
  query(handle, what, 0, nullptr, &size);
  std::string text(size, '\0');
  query(handle, what, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

// A task is a launch of one work-item.
template <auto kLaunch>
cl_int task_through(cl_command_queue queue, cl_kernel kernel, cl_uint awaited_count, const cl_event* awaited,
                    cl_event* wanted) {
  const std::size_t one = 1;
  return kLaunch(queue, kernel, 1, nullptr, &one, &one, awaited_count, awaited, wanted);
}

inline std::vector<std::size_t> sides_of(const std::size_t* sides, cl_uint dimensions) {
  return sides != nullptr && dimensions <= 3 ? std::vector(sides, sides + dimensions)
                                             : std::vector<std::size_t>{};
}

// Negative if the command failed. A driver can hold an event's lock during a callback, so this can wait.
inline cl_int status_of(cl_event event) {
  return info<cl_int>(next().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

}  // namespace clwhy::capture
