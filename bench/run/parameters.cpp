#include "run/parameters.hpp"

#include <regex>

namespace clwhy {

bool KernelParameter::is_image() const {
  static const std::regex image(R"(\bimage[123]d\w*_t$)");
  return std::regex_search(type, image);
}

std::size_t KernelParameter::image_dimensions() const {
  return is_image() && type.ends_with("d_t") ? type[type.size() - 4] - '0' : 0;
}

std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel) {
  std::vector<KernelParameter> parameters(kernel.getInfo<CL_KERNEL_NUM_ARGS>());
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    const bool is_const =
        (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
    parameters[index] = {.type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index),
                         .name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                         .is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL,
                         .is_read_only = is_const || space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                         access == CL_KERNEL_ARG_ACCESS_READ_ONLY,
                         .is_write_only = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY};
  }
  return parameters;
}

std::set<std::string> image_calls(const std::string& image, const std::string& source) {
  std::set<std::string> endings;
  if (image.find('$') != std::string::npos) return endings;
  const std::regex call(R"(\b(?:read|write)_image(f|h|i|ui)\s{0,80}\(\s{0,80})" + image + R"(\b)");
  for (std::sregex_iterator found(source.begin(), source.end(), call), end; found != end; ++found)
    endings.insert(found->str(1));
  return endings;
}

}  // namespace clwhy
