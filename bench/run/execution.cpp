#include "run/execution.hpp"

#include <algorithm>
#include <utility>

#include "run/signature.hpp"
#include "run/types.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

cl::NDRange to_range(const std::vector<std::size_t>& sides) {
  if (sides.empty()) return cl::NullRange;
  if (sides.size() == 1) return {sides[0]};
  if (sides.size() == 2) return {sides[0], sides[1]};
  return {sides[0], sides[1], sides[2]};
}

bool refuses_shape(const cl::Error& error) {
  return error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_INVALID_WORK_ITEM_SIZE ||
         error.err() == CL_INVALID_GLOBAL_WORK_SIZE || error.err() == CL_OUT_OF_RESOURCES;
}

std::size_t local_argument_bytes(const Launch& launch) {
  std::size_t bytes = 0;
  for (const Argument& argument : launch.args) {
    if (const auto* local = std::get_if<LocalBytes>(&argument)) bytes += local->bytes;
  }
  return bytes;
}

cl_ulong timestamp(const cl::Event& event, cl_profiling_info which) {
  cl_ulong nanoseconds = 0;  // it stays so where the driver keeps no times, and the timer then notices
  clGetEventProfilingInfo(event(), which, sizeof(nanoseconds), &nanoseconds, nullptr);
  return nanoseconds;
}

class KernelExecution : public Execution {
 public:
  KernelExecution(const Case& variant, const std::vector<Launch>& launches, Workspace& workspace,
                  Programs& programs)
      : workspace_(workspace),
        device_(workspace.device()),
        programs_(programs),
        caveat_(rounding_caveat(launches)),
        pace_(variant.pace),
        warm_up_runs_(variant.warm_up_runs) {
    for (const Buffer& buffer : variant.scratch) {
      scratch_.try_emplace(buffer.name, device_, buffer);
      if (buffer.is_in_place()) scratch_values_.try_emplace(buffer.name, device_, buffer);
    }
    buffers_ = all_buffers(workspace.problem(), variant);
    for (const Launch& launch : launches) {
      const auto earlier = std::ranges::find(kernels_, launch, &BoundKernel::launch);
      order_.push_back(earlier - kernels_.begin());
      if (earlier != kernels_.end()) continue;
      BuiltKernel built = programs.kernel(launch);
      if (launch.user) adapt_to_signature(launch, built.kernel);
      bind(launch, std::move(built));
    }
    for (const Transfer& upload : variant.uploads) {
      uploads_.push_back(stage(upload.from, upload.to, upload.pinned));
      uploads_.back().host->write(0, workspace.expected(workspace.buffer(upload.from)));
    }
    for (const Transfer& download : variant.downloads) {
      downloads_.emplace(download.to, stage(download.to, download.from, download.pinned));
    }
  }

  double run(std::size_t count) override {
    std::vector<cl::Event>& events = last_events_ = {};
    // A batch is timed by the host, often against a library that has no events to pay for.
    for (std::size_t i = 0; i < count; ++i)
      enqueue_once(i + 1 == count && pace_ == Pace::by_events ? &events : nullptr);
    device_.queue.finish();
    const double seconds = wait_for(events);
    if (!events.empty()) last_start_ = timestamp(events.front(), CL_PROFILING_COMMAND_START);
    if (!std::exchange(has_run_, true)) {
      for (const BoundKernel& bound : kernels_) programs_.note_launched(bound.launch);
    }
    return seconds;
  }

  [[nodiscard]] std::optional<std::uint64_t> last_start() const override { return last_start_; }
  [[nodiscard]] std::size_t launches() const override { return order_.size(); }
  [[nodiscard]] std::size_t warm_up_runs() const override { return warm_up_runs_; }

  [[nodiscard]] std::vector<double> launch_seconds() const override {
    std::vector<double> seconds(last_events_.size());
    std::ranges::transform(last_events_, seconds.begin(),
                           [](const cl::Event& event) { return wait_for({event}); });
    return seconds;
  }

  // Part of a transfer's cost falls on the host, where events do not see it.
  [[nodiscard]] bool has_events() const override {
    return uploads_.empty() && downloads_.empty() && pace_ == Pace::by_events;
  }

  bool restore() override {
    for (const Buffer& buffer : buffers_) {
      if (buffer.is_in_place() && !scratch_.contains(buffer.name)) workspace_.restore(buffer);
    }
    for (const auto& [name, values] : scratch_values_) values.restore(scratch_.at(name));
    return std::ranges::any_of(buffers_, &Buffer::is_in_place);
  }

  Storage& storage(const std::string& name) override {
    if (downloads_.contains(name)) return *downloads_.at(name).host;
    return on_device(name);
  }

  [[nodiscard]] Padding padding(const std::string& name) const override {
    return paddings_.contains(name) ? paddings_.at(name) : Padding{};
  }
  [[nodiscard]] std::size_t record_bytes(const std::string& name) const override {
    std::size_t bytes = 0;
    for (const WrittenType& written : written_types_) {
      if (written.buffer == name)
        bytes = std::max(bytes, size_of_type(written.type, written.launch, programs_).value_or(0));
    }
    return bytes;
  }
  [[nodiscard]] std::string caveat() const override { return caveat_; }
  [[nodiscard]] std::map<std::string, double> resources() const override { return resources_; }

 private:
  struct WrittenType {
    std::string buffer;
    std::string type;
    Launch launch;
  };

  struct BoundKernel {
    Launch launch;
    cl::Kernel kernel;
    cl::NDRange offset;
    cl::NDRange global;
    cl::NDRange local;
  };

  struct Staged {
    std::unique_ptr<HostStorage> host;
    cl::Buffer device;
  };

  DeviceStorage& on_device(const std::string& name) {
    return scratch_.contains(name) ? scratch_.at(name) : workspace_.on_device(name);
  }

  Staged stage(const std::string& host_name, const std::string& device_name, bool pinned) {
    const std::size_t bytes = workspace_.buffer(host_name).bytes();
    // Pageable data starts half a page in. On Zen 3, memcpy falls to a quarter of its speed where its target
    // lies just past its source within a page, as a PoCL buffer would.
    return {pinned ? std::make_unique<HostStorage>(device_, bytes)
                   : std::make_unique<HostStorage>(bytes, kGuardBytes * 3 / 2),
            on_device(device_name).buffer()};
  }

  cl::Memory memory_for(const std::string& name, View view) {
    if (view.offset == 0) return on_device(name).argument(0);
    const Buffer& buffer = *std::ranges::find(buffers_, name, &Buffer::name);
    if (view.offset >= buffer.count)
      throw Failure(fmt::format("the offset {} lies past the end of {}", view.offset, name));
    const std::size_t alignment = device_.handle.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
    if (view.offset * buffer.element_bytes() % alignment != 0 && !device_.info.is_simulator) {
      throw Unsupported(
          fmt::format("the offset into {} is {}, and the device takes only multiples of {} ({} bytes). For "
                      "other offsets, pass the whole buffer and give the offset as an integer argument",
                      name, view.offset, alignment / buffer.element_bytes(), alignment));
    }
    return on_device(name).argument(view.offset * buffer.element_bytes());
  }

  void set_argument(const Launch& launch, cl::Kernel& kernel, cl_uint index) {
    const auto set = [&, this]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, std::string>) {
        kernel.setArg(index, memory_for(value, launch.view_of(index)));
      } else if constexpr (std::is_same_v<T, NullPointer>) {
        kernel.setArg(index, cl::Buffer());
      } else if constexpr (std::is_same_v<T, LocalBytes>) {
        kernel.setArg(index, cl::Local(value.bytes));
      } else if constexpr (std::is_same_v<T, ImageSampler>) {
        kernel.setArg(index, samplers_.emplace_back(make_sampler(device_, value)));
      } else if constexpr (std::is_same_v<T, RawValue>) {
        kernel.setArg(index, value.bytes.size(), value.bytes.data());
      } else if constexpr (std::is_arithmetic_v<T>) {  // a user's numbers are set once they have a type
        kernel.setArg(index, value);
      }
    };
    std::visit(set, launch.args[index]);
  }

  void adapt_to_signature(const Launch& launch, cl::Kernel& kernel) {
    const Match match = match_signature(launch, buffers_, programs_);
    for (const auto& [index, value] : match.values)
      kernel.setArg(index, value.bytes.size(), value.bytes.data());
    for (const auto& [name, type] : match.written_types) {
      written_types_.push_back({name, type, launch});
      const Padding padding = padding_of(type, launch, programs_);
      if (!padding.empty()) paddings_[name] = padding;
    }
  }

  void bind(const Launch& launch, BuiltKernel built) {
    for (cl_uint index = 0; index < launch.args.size(); ++index) set_argument(launch, built.kernel, index);
    // PoCL 6 reports none, and then aborts at a launch that needs too much.
    const std::size_t local_bytes =
        std::max<std::size_t>(built.kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_.handle),
                              local_argument_bytes(launch));
    if (local_bytes > device_.info.local_bytes) {
      throw Unsupported(fmt::format("it needs {} bytes of local memory, and the device has {}", local_bytes,
                                    device_.info.local_bytes));
    }
    record("local_bytes", local_bytes);
    record("private_bytes", built.kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_.handle));
    if (built.registers) record("registers", *built.registers);

    std::vector<std::size_t> offset = launch.global_offset;
    if (!offset.empty()) offset.resize(launch.global.size());
    kernels_.push_back(
        {launch, built.kernel, to_range(offset), to_range(launch.launched_global()), to_range(launch.local)});
  }

  // A variant of several launches reports the most that any of them uses.
  void record(const std::string& counter, std::size_t amount) {
    resources_[counter] = std::max(resources_[counter], static_cast<double>(amount));
  }

  // CL_KERNEL_WORK_GROUP_SIZE understates what NVIDIA's driver runs, so the launch itself decides.
  void enqueue(const BoundKernel& bound, cl::Event* event) {
    try {
      device_.queue.enqueueNDRangeKernel(bound.kernel, bound.offset, bound.global, bound.local, nullptr,
                                         event);
    } catch (const cl::Error& error) {
      if (programs_.has_launched(bound.launch))
        throw Failure(fmt::format("{} ran before, and now {}", bound.launch.kernel, describe(error)));
      if (!refuses_shape(error)) throw;
      device_.queue.finish();  // this throws if the error was an earlier kernel's fault
      if (bound.launch.launched_global() != bound.launch.rounded_global()) {
        const bool is_allowed =
            bound.launch.has_option("-cl-std=CL2") || bound.launch.has_option("-cl-std=CL3");
        throw Unsupported(is_allowed
                              ? "the device has no non-uniform work-groups, so a launch must be whole groups"
                              : "a launch that is not whole groups needs -cl-std=CL2.0 or later, and a "
                                "device with non-uniform work-groups");
      }
      const std::vector<std::size_t>& local = bound.launch.local;
      const std::string shape = local.empty() ? "its own choice" : fmt::to_string(fmt::join(local, "x"));
      throw Unsupported(fmt::format("the device refuses groups of {}: {}", shape, describe(error)));
    }
  }

  void enqueue_once(std::vector<cl::Event>* events) {
    for (const auto& [host, device] : uploads_) {
      device_.queue.enqueueWriteBuffer(device, CL_FALSE, 0, host->bytes(), host->data().data());
    }
    for (const std::size_t index : order_) {
      enqueue(kernels_[index], events != nullptr ? &events->emplace_back() : nullptr);
      if (pace_ == Pace::waits_after_each) device_.queue.finish();
    }
    for (const auto& [name, staged] : downloads_) {
      device_.queue.enqueueReadBuffer(staged.device, CL_TRUE, 0, staged.host->bytes(),
                                      staged.host->data().data());
    }
  }

  Workspace& workspace_;
  const Device& device_;
  Programs& programs_;
  std::string caveat_;
  Pace pace_;
  std::size_t warm_up_runs_;
  std::map<std::string, DeviceStorage> scratch_;
  std::map<std::string, FirstValues> scratch_values_;
  std::map<std::string, Padding> paddings_;
  std::vector<WrittenType> written_types_;
  std::optional<std::uint64_t> last_start_;
  std::vector<cl::Event> last_events_;
  bool has_run_ = false;
  std::vector<Buffer> buffers_;
  std::vector<cl::Sampler> samplers_;
  std::vector<BoundKernel> kernels_;  // a launch that is repeated is bound once
  std::vector<std::size_t> order_;
  std::vector<Staged> uploads_;
  std::map<std::string, Staged> downloads_;
  std::map<std::string, double> resources_;
};

}  // namespace

double wait_for(const std::vector<cl::Event>& events) {
  if (!events.empty()) cl::Event::waitForEvents(events);  // only this reports a kernel that faulted
  cl_ulong nanoseconds = 0;
  for (const cl::Event& event : events) {
    nanoseconds += timestamp(event, CL_PROFILING_COMMAND_END) - timestamp(event, CL_PROFILING_COMMAND_START);
  }
  return 1e-9 * static_cast<double>(nanoseconds);
}

std::string rounding_caveat(const std::vector<Launch>& launches) {
  for (const Launch& launch : launches) {
    if (!launch.user || launch.launched_global() == launch.global) continue;
    return fmt::format("global was rounded up from {} to {} for whole groups, so {} must check its bounds",
                       fmt::join(launch.global, "x"), fmt::join(launch.rounded_global(), "x"), launch.kernel);
  }
  return "";
}

std::unique_ptr<Execution> start_kernels(const Case& variant, const std::vector<Launch>& launches,
                                         Workspace& workspace, Programs& programs) {
  return std::make_unique<KernelExecution>(variant, launches, workspace, programs);
}

Peer built_without(const std::string& library) {
  return {
      [library](Workspace&) -> std::unique_ptr<Execution> { throw Unsupported("built without " + library); }};
}

Peer on_host(Routine routine) {
  auto start = [routine = std::move(routine)](Workspace& workspace) {
    return std::make_unique<RoutineExecution<HostStorage>>(workspace, routine);
  };
  return {.start = start, .on_host = true};
}

}  // namespace clwhy
