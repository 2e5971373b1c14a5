#include "capture/layer/programs.hpp"

#include <chrono>
#include <functional>

#include "capture/layer/headers.hpp"
#include "capture/layer/spool_files.hpp"

namespace clwhy::capture {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

// An entry outlives its program, until another gets the same handle.
auto& records() { return lasting<Registry<cl_program, std::string>>(); }
auto& made_from_source() { return lasting<Registry<cl_program, bool>>(); }

class TimedBuild {
 public:
  TimedBuild() = default;
  TimedBuild(const TimedBuild&) = delete;
  TimedBuild& operator=(const TimedBuild&) = delete;
  ~TimedBuild() {
    ++board().builds.calls;
    board().builds.add_time(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count());
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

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
  std::string id;
  if (program != nullptr) quietly([&] { id = read_whole(origin_of(binaries[0], sizes[0])); });
  return noted(program, false, id);
}

void note_binaries(cl_program program, unsigned char* const* binaries) {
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
  if (!made_from_source().find(program)) return;
  records().put(program, "");  // the last build's record must not stand for this one if saving fails
  records().put(program,
                saved(self_contained(source_of(program), options != nullptr ? options : "", embedded)));
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             Notify notify, void* data) {
  quietly([&] { note_source(program, options); });
  const TimedBuild timed;
  return next().clBuildProgram(program, count, devices, options, notify, data);
}

cl_int compile(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
               void* data) {
  quietly([&] {
    std::map<std::string, std::string> embedded;
    for (cl_uint index = 0; index < header_count && headers != nullptr && names != nullptr; ++index)
      embedded[names[index]] = source_of(headers[index]);
    note_source(program, options, embedded);
  });
  const TimedBuild timed;
  return next().clCompileProgram(program, count, devices, options, header_count, headers, names, notify,
                                 data);
}

// One after the other, as one source. The replay shows whether that builds, and gives the same result.
std::string joined(const cl_program* parts, cl_uint count) {
  ProgramRecord whole;
  for (cl_uint index = 0; index < count; ++index) {
    const std::string id = record_of(parts[index]);
    if (id.empty()) return "";
    auto part = read_record<ProgramRecord>(spool() / "programs" / id);
    whole.source += part.source;
    if (whole.options.find(part.options) == std::string::npos) whole.options += " " + part.options;
    whole.headers.merge(part.headers);
  }
  return saved(whole);
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint part_count, const cl_program* parts, Notify notify, void* data, cl_int* error) {
  std::string id;
  if (parts != nullptr) quietly([&] { id = joined(parts, part_count); });
  const TimedBuild timed;
  return noted(next().clLinkProgram(context, count, devices, options, part_count, parts, notify, data, error),
               false, id);
}

}  // namespace

std::string record_of(cl_program program) { return records().find(program).value_or(""); }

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
