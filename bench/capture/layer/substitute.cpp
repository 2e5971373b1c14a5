#include "capture/layer/substitute.hpp"

#include <deque>

#include "capture/layer/programs.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

// They keep their contexts alive, so only the latest are held for programs that make their kernels anew.
struct RecentSubstitutes {
  std::mutex mutex;
  std::deque<std::shared_ptr<Substitute>> all;
};

cl_context context_of(cl_program program) {
  return info<cl_context>(next().clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
}

void require_accepted(cl_int error, const char* what) {
  if (error != CL_SUCCESS)
    throw std::runtime_error("the driver refused " + std::string(what) + " with OpenCL error " +
                             std::to_string(error));
}

template <class T>
const T* null_if_empty(const std::vector<T>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

TrialRun trial_run() {
  static const auto run = static_cast<TrialRun>(std::stoi(std::getenv(kTrialVariable)));
  return run;
}

const std::vector<Replacement>& replacements() {
  static const auto* const all =
      new std::vector(read_record<std::vector<Replacement>>(spool() / kReplacementsFile));
  return *all;
}

Substitute::Substitute(std::size_t index, cl_program original)
    : index_(index), context_(context_of(original)), devices_(devices_of(original)) {
  const std::uint64_t began = run_time();
  const char* source = replacement().source.c_str();
  cl_int error = CL_SUCCESS;
  program_ =
      owned(next().clCreateProgramWithSource(context_, 1, &source, nullptr, &error), next().clReleaseProgram);
  if (error == CL_SUCCESS)
    error = next().clBuildProgram(program_.get(), devices_.size(), devices_.data(),
                                  replacement().options.c_str(), nullptr, nullptr);
  if (error != CL_SUCCESS)
    failure_ = "it does not build in the program: " + build_log(program_.get(), devices_.at(0));
  board().replacement_build_nanoseconds += run_time() - began;
}

TrialTally& Substitute::tally() const { return board().trials[index_]; }

bool Substitute::stands_for(std::size_t index, cl_program original) const {
  return index == index_ && context_of(original) == context_ && devices_of(original) == devices_;
}

void Substitute::require_fit(const Range& range, const std::vector<GivenArgument>& given) const {
  if (!failure_.empty()) throw std::runtime_error(failure_);
  refit(replacement(), range, given);
}

Substitute::Instance Substitute::take_instance() {
  if (!failure_.empty()) throw std::runtime_error(failure_);
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    Instance instance = std::move(idle_.back());
    idle_.pop_back();
    return instance;
  }
  cl_int error = CL_SUCCESS;
  cl_kernel kernel = next().clCreateKernel(program_.get(), replacement().new_kernel.c_str(), &error);
  require_accepted(error, "the kernel");
  return {owned(kernel, next().clReleaseKernel)};
}

cl_event Substitute::launch(cl_command_queue queue, const Range& range,
                            const std::vector<GivenArgument>& given, std::span<const cl_event> awaited) {
  const auto give_back = [this](Instance* used) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(*used));
  };
  Instance instance = take_instance();
  const std::unique_ptr<Instance, decltype(give_back)> borrowed(&instance, give_back);

  using Source = ReplacementValue::Source;
  std::uint64_t scalars = 0;
  for (const GivenArgument& argument : given) scalars = 31 * scalars + static_cast<int>(argument.kind);
  for (const ReplacementValue& value : replacement().values) {
    if (value.source == Source::scalar) mix(scalars, given.at(value.index).record.bytes);
    if (value.source == Source::local_bytes) scalars = 31 * scalars + given.at(value.index).record.size;
  }
  if (instance.range != range || instance.scalars != scalars) {
    instance.refitted = refit(replacement(), range, given);
    instance.range = range;
    instance.scalars = scalars;
  }
  const auto& [made, arguments] = instance.refitted;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::optional<ArgumentRecord>& own = arguments[index];
    const ArgumentRecord& argument = own ? *own : given.at(replacement().arguments[index].index).record;
    require_accepted(
        next().clSetKernelArg(instance.kernel.get(), index, argument.size, null_if_empty(argument.bytes)),
        "an argument");
  }
  cl_event launched = nullptr;
  require_accepted(
      next().clEnqueueNDRangeKernel(queue, instance.kernel.get(), made.global.size(),
                                    null_if_empty(made.offset), made.global.data(), null_if_empty(made.local),
                                    awaited.size(), awaited.data(), &launched),
      "its launch");
  return launched;
}

std::shared_ptr<Substitute> substitute_for(const KernelState& kernel, cl_program program) {
  const auto found = std::ranges::find_if(replacements(), [&](const Replacement& one) {
    return one.kernel == kernel.name && one.program == kernel.program;
  });
  if (found == replacements().end()) return nullptr;
  const std::size_t index = found - replacements().begin();
  auto& recent = lasting<RecentSubstitutes>();
  std::unique_lock lock(recent.mutex);
  const std::deque<std::shared_ptr<Substitute>> known = recent.all;
  lock.unlock();
  for (const auto& substitute : known) {
    if (substitute->stands_for(index, program)) return substitute;
  }
  auto made = std::make_shared<Substitute>(index, program);
  lock.lock();
  recent.all.push_front(made);
  if (recent.all.size() > 2 * replacements().size()) recent.all.pop_back();
  return made;
}

}  // namespace clwhy::capture
