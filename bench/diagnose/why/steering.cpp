#include "diagnose/why/steering.hpp"

#include "diagnose/why/analysis/flow.hpp"

namespace clwhy::why {

bool steers_nothing(const std::string& buffer, const Subject& subject) {
  std::set<std::string> changed{buffer};
  std::map<std::pair<const Kernel*, Locations>, Locations> reached;
  for (std::size_t index = 0; index < subject.launches.size(); ++index) {
    const Kernel* kernel = subject.kernels[index].get();
    const std::vector<Argument>& args = subject.launches[index].args;
    Locations given;
    for (std::size_t position = 0; position < args.size(); ++position) {
      const auto* name = std::get_if<std::string>(&args[position]);
      if (name == nullptr || !changed.contains(*name)) continue;
      if (kernel == nullptr) return false;
      given.insert({&kernel->function()[position], kernel->function()[position].type.is_address()});
    }
    if (given.empty()) continue;
    if (!reached.contains({kernel, given})) {
      const Consequences found = follow(*kernel, {.contents = given});
      if (!found.danger.empty()) return false;
      reached[{kernel, given}] = found.contents;
    }
    for (std::size_t position = 0; position < args.size(); ++position) {
      const auto* name = std::get_if<std::string>(&args[position]);
      const Node& parameter = kernel->function()[position];
      const bool is_image = !parameter.type.is_address();  // what is written to one is not followed
      if (name != nullptr && (is_image || reached.at({kernel, given}).contains({&parameter, true})))
        changed.insert(*name);
    }
  }
  return true;
}

}  // namespace clwhy::why
