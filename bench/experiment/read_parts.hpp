// Readers for the parts of an experiment file.
#pragma once

#include "experiment/experiment.hpp"
#include "experiment/field.hpp"

namespace clwhy {

constexpr std::size_t kLongestName = 64;
constexpr std::size_t kLongestKernelName = 200;
constexpr std::size_t kMostArguments = 128;

// Refuses a name that expressions and the compiler would not take.
std::string identifier(const Field& field, const std::string& name, std::size_t longest = kLongestName);

BufferSpec read_buffer(const Field& field, const Field& top);

// The keys of a launch.
const std::vector<std::string>& launch_keys();
LaunchSpec read_launch(const Field& field);

}  // namespace clwhy
