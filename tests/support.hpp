#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "describe/suite.hpp"
#include "run/session.hpp"
#include "support/error.hpp"

namespace clwhy {

// CLWHY_TEST_DEVICE takes what --device takes.
inline const Device& test_device() {
  static const char* const wanted = std::getenv("CLWHY_TEST_DEVICE");
  static const Device* const device = new Device(find_device(wanted != nullptr ? wanted : ""));
  return *device;
}

// A folder that lasts as long as this does.
struct Folder {
  Folder() { std::filesystem::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  [[nodiscard]] std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name) << text;
    return path / name;
  }

  std::filesystem::path path = testing::TempDir() + "clwhy-" + std::to_string(getpid());
};

template <class Exception>
auto throws(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

}  // namespace clwhy
