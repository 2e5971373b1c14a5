// One mistake makes Oclgrind report many things. This tells them as one.
#pragma once

#include "diagnose/simulator_message.hpp"

namespace clwhy {

std::vector<SimulatorMessage> one_for_each_mistake(const std::vector<SimulatorMessage>& messages);

}  // namespace clwhy
