#include "capture/layer/programs.hpp"

#include <functional>

#include "capture/layer/builds.hpp"
#include "capture/layer/headers.hpp"
#include "capture/layer/spans.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

using BuildNotify = void(CL_CALLBACK*)(cl_program, void*);

// An entry outlives its program, until another gets the same handle.
auto& records() { return lasting<Registry<cl_program, std::string>>(); }
auto& made_from_source() { return lasting<Registry<cl_program, bool>>(); }
auto& binary_digests() { return lasting<Registry<cl_program, std::filesystem::path>>(); }

std::string source_of(cl_program program) {
  return text_info(next().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

void noting_failure(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::runtime_error& reason) {
    board().source_reason.set(reason.what());
    throw;
  }
}

std::string saved(const ProgramRecord& record) {
  const nlohmann::json content = record;
  std::string id = digest(content.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  if (!exists(spool() / "programs" / id))
    noting_failure([&] { write_record(spool() / "programs" / id, content); });
  return id;
}

cl_program noted(cl_program program, bool has_source, const std::string& id = "") {
  quietly([&] {
    has_source ? made_from_source().put(program, true) : made_from_source().erase(program);
    records().put(program, id);
    binary_digests().erase(program);
  });
  return program;
}

template <auto kCall, bool kHasSource, class... Arguments>
cl_program create(Arguments... arguments) {
  return noted((next().*kCall)(arguments...), kHasSource);
}

std::filesystem::path origin_of(const unsigned char* binary, std::size_t size) {
  return spool() / "binaries" / digest({reinterpret_cast<const char*>(binary), size});
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                              cl_int* error) {
  cl_program program =
      next().clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, error);
  const OwnWork own;
  noted(program, false);
  quietly([&] {
    if (program == nullptr) return;
    const std::filesystem::path origin = origin_of(binaries[0], sizes[0]);
    binary_digests().put(program, origin.filename());
    records().put(program, read_whole(origin));
  });
  return program;
}

void note_binaries(cl_program program, unsigned char* const* binaries) {
  const OwnWork own;
  const std::string id = record_of(program);
  std::vector<std::size_t> sizes(info<cl_uint>(next().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  next().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t), sizes.data(),
                          nullptr);
  for (std::size_t index = 0; index < sizes.size() && !id.empty(); ++index) {
    if (binaries[index] != nullptr)
      noting_failure([&] { write_file(origin_of(binaries[index], sizes[index]), id); });
  }
}

cl_int program_info(cl_program program, cl_program_info what, std::size_t size, void* value,
                    std::size_t* size_out) {
  const cl_int error = next().clGetProgramInfo(program, what, size, value, size_out);
  if (error == CL_SUCCESS && what == CL_PROGRAM_BINARIES && value != nullptr)
    quietly([&] { note_binaries(program, static_cast<unsigned char**>(value)); });
  return error;
}

void note_source(cl_program program, const char* options,
                 const std::map<std::string, std::string>& embedded = {}) {
  const OwnWork own;
  if (!made_from_source().find(program)) return;
  records().put(program, "");  // the last build's record must not stand for this one if saving fails
  records().put(program,
                saved(self_contained(source_of(program), options != nullptr ? options : "", embedded)));
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             BuildNotify notify, void* data) {
  quietly([&] { note_source(program, options); });
  const TimedBuild timed(program, options);
  return timed.ended(next().clBuildProgram(program, count, devices, options, notify, data), program);
}

cl_int compile(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint header_count, const cl_program* headers, const char** names, BuildNotify notify,
               void* data) {
  quietly([&] {
    std::map<std::string, std::string> embedded;
    for (cl_uint index = 0; index < header_count && headers != nullptr && names != nullptr; ++index)
      embedded[names[index]] = source_of(headers[index]);
    note_source(program, options, embedded);
  });
  const TimedBuild timed(program, options);
  return timed.ended(
      next().clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data),
      program);
}

// One after the other, as one source. The replay shows whether that builds, and gives the same result.
std::string joined(const cl_program* parts, cl_uint count, const std::string& link_options) {
  const OwnWork own;
  ProgramRecord whole;
  for (cl_uint index = 0; index < count; ++index) {
    const std::string id = record_of(parts[index]);
    if (id.empty()) return "";
    auto part = read_record<ProgramRecord>(spool() / "programs" / id);
    whole.source += part.source;
    if (whole.options.find(part.options) == std::string::npos) whole.options += " " + part.options;
    whole.headers.merge(part.headers);
  }
  for (const char* math : {"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",
                           "-cl-finite-math-only", "-cl-fast-relaxed-math"}) {
    if (link_options.find(math) != std::string::npos && whole.options.find(math) == std::string::npos)
      whole.options += std::string(" ") + math;
  }
  return saved(whole);
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint part_count, const cl_program* parts, BuildNotify notify, void* data, cl_int* error) {
  std::string id;
  if (parts != nullptr) quietly([&] { id = joined(parts, part_count, options != nullptr ? options : ""); });
  const TimedBuild timed(nullptr, options);
  cl_int status = CL_SUCCESS;
  cl_program linked =
      next().clLinkProgram(context, count, devices, options, part_count, parts, notify, data, &status);
  timed.ended(status, linked);
  if (error != nullptr) *error = status;
  return noted(linked, false, id);
}

}  // namespace

std::string record_of(cl_program program) { return records().find(program).value_or(""); }

std::string binary_digest_of(cl_program program) { return binary_digests().find(program).value_or(""); }

std::vector<cl_device_id> devices_of(cl_program program) {
  std::vector<cl_device_id> devices(info<cl_uint>(next().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  next().clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id),
                          static_cast<void*>(devices.data()), nullptr);
  return devices;
}

std::string build_log(cl_program program, cl_device_id device) {
  const auto ask = [&](cl_program built, cl_uint what, std::size_t size, void* value, std::size_t* size_out) {
    return next().clGetProgramBuildInfo(built, device, what, size, value, size_out);
  };
  return text_info(ask, program, CL_PROGRAM_BUILD_LOG);
}

void watch_programs(cl_icd_dispatch& calls) {
  using All = cl_icd_dispatch;
  calls.clCreateProgramWithSource = create<&All::clCreateProgramWithSource, true>;
  calls.clCreateProgramWithIL = create<&All::clCreateProgramWithIL, false>;
  calls.clCreateProgramWithBuiltInKernels = create<&All::clCreateProgramWithBuiltInKernels, false>;
  calls.clCreateProgramWithBinary = create_with_binary;
  calls.clGetProgramInfo = program_info;
  calls.clBuildProgram = build;
  calls.clCompileProgram = compile;
  calls.clLinkProgram = link;
}

}  // namespace clwhy::capture
