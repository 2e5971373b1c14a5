// A kernel's parameters, as the driver reports them.
#pragma once

#include "run/programs.hpp"

namespace clwhy {

struct KernelParameter {
  std::string type;  // as written, so it can be a typedef; a pointer's ends in *
  std::string name;
  bool is_local = false;
  bool is_read_only = false;   // const, constant, or a read_only image
  bool is_write_only = false;  // an image

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  [[nodiscard]] bool is_sampler() const { return type.ends_with("sampler_t"); }
  [[nodiscard]] bool is_image() const;
  [[nodiscard]] std::size_t image_dimensions() const;  // 0 unless it is a plain 1-D, 2-D or 3-D one
  [[nodiscard]] std::string text() const { return (is_local ? "local " : "") + type + " " + name; }
  [[nodiscard]] std::string pointee() const { return type.substr(0, type.find_last_not_of("* ") + 1); }
};

std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel);

// The last letters of the read_image and write_image calls that name this image in the source: "f", "ui".
std::set<std::string> image_calls(const std::string& image, const std::string& source);

}  // namespace clwhy
