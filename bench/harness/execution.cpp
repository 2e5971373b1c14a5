#include "harness/execution.hpp"

#include <algorithm>

#include "harness/error.hpp"
#include "harness/signature.hpp"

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

class KernelExecution : public Execution {
 public:
  KernelExecution(const Case& variant, const std::vector<Launch>& launches, Workspace& workspace,
                  Programs& programs)
      : workspace_(workspace), device_(workspace.device()) {
    for (const Buffer& buffer : variant.scratch) scratch_.try_emplace(buffer.name, device_, buffer.bytes());
    for (const Launch& launch : launches) {
      BuiltKernel built = programs.kernel(launch);
      if (launch.user) {
        set_numbers(built.kernel,
                    match_signature(launch, all_buffers(workspace.problem(), variant), programs));
      }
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
    std::vector<cl::Event> events;
    // A batch is timed by the host, often against a peer that has no events to pay for.
    for (std::size_t i = 0; i < count; ++i) enqueue_once(i + 1 == count ? &events : nullptr);
    device_.queue.finish();
    return wait_for(events);
  }

  // Part of a transfer's cost falls on the host, where events do not see it.
  [[nodiscard]] bool has_events() const override { return uploads_.empty() && downloads_.empty(); }

  bool restore() override {
    const std::vector<Buffer>& buffers = workspace_.problem().buffers;
    for (const Buffer& buffer : buffers) {
      if (buffer.is_in_place()) workspace_.restore(buffer);
    }
    return std::ranges::any_of(buffers, &Buffer::is_in_place);
  }

  Storage& storage(const std::string& name) override {
    if (downloads_.contains(name)) return *downloads_.at(name).host;
    return on_device(name);
  }

  [[nodiscard]] std::map<std::string, double> resources() const override { return resources_; }

 private:
  struct Bound {
    cl::Kernel kernel;
    std::vector<std::size_t> global;
    std::vector<std::size_t> local;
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
    return {pinned ? std::make_unique<HostStorage>(device_, bytes) : std::make_unique<HostStorage>(bytes),
            on_device(device_name).buffer()};
  }

  void set_argument(cl::Kernel& kernel, cl_uint index, const std::string& name) {
    kernel.setArg(index, on_device(name).buffer());
  }
  static void set_argument(cl::Kernel& kernel, cl_uint index, LocalBytes local) {
    kernel.setArg(index, cl::Local(local.bytes));
  }
  static void set_argument(cl::Kernel& kernel, cl_uint index, auto scalar) { kernel.setArg(index, scalar); }
  static void set_argument(cl::Kernel& /*kernel*/, cl_uint /*index*/, Number /*set once it has a type*/) {}

  static void set_numbers(cl::Kernel& kernel, const std::map<std::size_t, Element>& numbers) {
    for (const auto& number : numbers) {
      std::visit([&](auto value) { kernel.setArg(number.first, value); }, number.second);
    }
  }

  void bind(const Launch& launch, BuiltKernel built) {
    for (cl_uint index = 0; index < launch.args.size(); ++index) {
      std::visit([&, this](const auto& value) { this->set_argument(built.kernel, index, value); },
                 launch.args[index]);
    }
    const std::size_t local_bytes = built.kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_.handle);
    if (local_bytes > device_.info.local_bytes) {
      throw Unsupported(fmt::format("it needs {} bytes of local memory, and the device has {}", local_bytes,
                                    device_.info.local_bytes));
    }
    record("local_bytes", local_bytes);
    record("private_bytes", built.kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_.handle));
    if (built.registers) record("registers", *built.registers);

    Bound bound{built.kernel, launch.global, launch.local};
    for (std::size_t side = 0; side < bound.local.size(); ++side) {
      bound.global.at(side) = round_up(bound.global.at(side), bound.local[side]);
    }
    kernels_.push_back(std::move(bound));
  }

  // A variant of several launches reports the most that any of them uses.
  void record(const std::string& counter, std::size_t amount) {
    resources_[counter] = std::max(resources_[counter], static_cast<double>(amount));
  }

  void enqueue_once(std::vector<cl::Event>* events) {
    for (const auto& [host, device] : uploads_) {
      device_.queue.enqueueWriteBuffer(device, CL_FALSE, 0, host->bytes(), host->data().data());
    }
    for (const Bound& bound : kernels_) {
      // CL_KERNEL_WORK_GROUP_SIZE understates what NVIDIA's driver runs, so the launch itself decides.
      try {
        device_.queue.enqueueNDRangeKernel(bound.kernel, cl::NullRange, to_range(bound.global),
                                           to_range(bound.local), nullptr,
                                           events != nullptr ? &events->emplace_back() : nullptr);
      } catch (const cl::Error& error) {
        if (!refuses_shape(error)) throw;
        device_.queue.finish();
        const std::string shape =
            bound.local.empty() ? "its own choice" : fmt::to_string(fmt::join(bound.local, "x"));
        throw Unsupported(fmt::format("the device refuses groups of {}: {}", shape, describe(error)));
      }
    }
    for (const auto& [name, staged] : downloads_) {
      device_.queue.enqueueReadBuffer(staged.device, CL_TRUE, 0, staged.host->bytes(),
                                      staged.host->data().data());
    }
  }

  Workspace& workspace_;
  const Device& device_;
  std::map<std::string, DeviceStorage> scratch_;
  std::vector<Bound> kernels_;
  std::vector<Staged> uploads_;
  std::map<std::string, Staged> downloads_;
  std::map<std::string, double> resources_;
};

}  // namespace

double wait_for(const std::vector<cl::Event>& events) {
  if (!events.empty()) cl::Event::waitForEvents(events);  // only this reports a kernel that faulted
  cl_ulong nanoseconds = 0;
  for (const cl::Event& event : events) {
    nanoseconds += event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                   event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  }
  return 1e-9 * static_cast<double>(nanoseconds);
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
