// What the parts of the mock driver share. The head of driver.cpp lists its settings.
#pragma once

#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstdlib>
#include <optional>
#include <string>

#define REAL(function)                         \
  (below_layer.function ? below_layer.function \
                        : reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)))

namespace clwhy::mock {

inline cl_icd_dispatch below_layer;  // empty when the library is preloaded

inline std::optional<double> setting(const std::string& name) {
  const char* text = std::getenv(("MOCK_" + name).c_str());
  return text == nullptr ? std::nullopt : std::optional(std::stod(text));
}

template <class T>
void report(void* value, std::optional<double> amount, double unit = 1) {
  if (value != nullptr && amount) *static_cast<T*>(value) = static_cast<T>(*amount * unit);
}

template <class Query, class... Subject>
std::string text_of(Query query, Subject... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace clwhy::mock
