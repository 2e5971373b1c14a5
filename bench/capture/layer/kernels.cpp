#include "capture/layer/kernels.hpp"

#include "capture/layer/programs.hpp"
#include "capture/layer/substitute.hpp"

namespace clwhy::capture {
namespace {

void note(cl_kernel kernel, cl_program program) noexcept {
  quietly([&] {
    KernelState state{
        text_info(next().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), record_of(program),
        std::vector<GivenArgument>(info<cl_uint>(next().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS))};
    if (!is_capturing()) state.substitute = substitute_for(state, program);
    kernels().put(kernel, std::move(state));
  });
}

cl_kernel create(cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = next().clCreateKernel(program, name, error);
  if (kernel != nullptr) note(kernel, program);
  return kernel;
}

cl_int create_all(cl_program program, cl_uint room, cl_kernel* made, cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int error = next().clCreateKernelsInProgram(program, room, made, &count);
  if (error != CL_SUCCESS) return error;
  for (cl_uint index = 0; made != nullptr && index < count; ++index) note(made[index], program);
  if (count_out != nullptr) *count_out = count;
  return error;
}

cl_kernel clone(cl_kernel original, cl_int* error) {
  cl_kernel kernel = next().clCloneKernel(original, error);
  quietly([&] {
    std::optional<KernelState> state = kernels().find(original);
    if (!state) return;
    state->references = 1;
    kernels().put(kernel, *state);
  });
  return kernel;
}

cl_int retain(cl_kernel kernel) {
  kernels().with(kernel, [](KernelState& state) { ++state.references; });
  return next().clRetainKernel(kernel);
}

cl_int release(cl_kernel kernel) {
  bool is_last = false;
  kernels().with(kernel, [&](KernelState& state) { is_last = --state.references == 0; });
  if (is_last) kernels().erase(kernel);
  return next().clReleaseKernel(kernel);
}

cl_int kept(cl_int error, cl_kernel kernel, cl_uint index, GivenArgument::Kind kind, std::size_t size,
            const void* value) noexcept {
  const auto keep = [&](KernelState& state) {
    GivenArgument& argument = state.arguments.at(index);
    const auto* first = static_cast<const std::uint8_t*>(value);
    argument.kind = kind;
    argument.record.size = size;
    argument.record.bytes.assign(first, value != nullptr ? first + size : first);
  };
  if (error == CL_SUCCESS) quietly([&] { kernels().with(kernel, keep); });
  return error;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  return kept(next().clSetKernelArg(kernel, index, size, value), kernel, index, GivenArgument::Kind::value,
              size, value);
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  return kept(next().clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index,
              GivenArgument::Kind::svm, 0, nullptr);
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info what, std::size_t size, const void* value) {
  if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    kernels().with(kernel, [](KernelState& state) { state.follows_svm_pointers = true; });
  return next().clSetKernelExecInfo(kernel, what, size, value);
}

}  // namespace

Registry<cl_kernel, KernelState>& kernels() { return lasting<Registry<cl_kernel, KernelState>>(); }

void forget_argument(cl_kernel kernel, cl_uint index) {
  kept(CL_SUCCESS, kernel, index, GivenArgument::Kind::unseen, 0, nullptr);
}

void watch_kernels(cl_icd_dispatch& calls) {
  calls.clCreateKernel = create;
  calls.clCreateKernelsInProgram = create_all;
  calls.clCloneKernel = clone;
  calls.clRetainKernel = retain;
  calls.clReleaseKernel = release;
  calls.clSetKernelArg = set_argument;
  calls.clSetKernelArgSVMPointer = set_svm_argument;
  calls.clSetKernelExecInfo = set_execution_info;
}

}  // namespace clwhy::capture
