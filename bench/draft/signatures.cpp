#include "draft/signatures.hpp"

#include "diagnose/why/analysis/flow.hpp"
#include "diagnose/why/analysis/values.hpp"
#include "diagnose/why/analysis/work_items.hpp"
#include "diagnose/why/survey.hpp"
#include "run/nvidia.hpp"
#include "support/json.hpp"

namespace clwhy {

void to_json(Message& to, const Lanes& lanes) { to = vector_of(name_of(lanes.type), lanes.count); }
void from_json(const Message& from, Lanes& lanes) { lanes = *built_in_lanes(from); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelParameter, type, name, is_local, is_read_only, is_write_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inspected, declared, lanes, bytes, loads, stores, steers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, kernel, parameters, required_group)

namespace {

Signature from_the_driver(const Launch& launch, Programs& programs) {
  const cl::Kernel kernel = programs.kernel(launch).kernel;
  Signature signature{launch.kernel};
  for (const KernelParameter& declared : parameters_of(kernel)) {
    if (declared.name == kAddedParameter) continue;
    Inspected parameter{
        .declared = declared, .loads = !declared.is_write_only, .stores = !declared.is_read_only};
    if (const std::string type = declared.pointee();
        !declared.is_image() && !declared.is_sampler() && type != "void") {
      parameter.lanes = lanes_of(type, launch, programs);
      parameter.bytes = parameter.lanes ? parameter.lanes->stored_count() * size_of(parameter.lanes->type)
                                        : size_of_type(type, launch, programs).value_or(0);
    }
    parameter.steers = declared.is_pointer() && parameter.lanes &&
                       is_integer(parameter.lanes->type);  // until an analysis knows better
    signature.parameters.push_back(parameter);
  }
  const auto group = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(programs.device().handle);
  if (group[0] > 0) signature.required_group.assign(group.begin(), group.end());
  return signature;
}

// Floats often decide when an iteration ends, and do so with either sign.
bool steers(const why::Kernel& kernel, const why::Node& pointer, bool to_integers) {
  const why::Consequences found = why::follow(kernel, {.contents = {{&pointer, true}}});
  if (to_integers) return !found.danger.empty();
  return found.danger_at != nullptr && found.danger_at->kind != why::Kind::loop;
}

bool is_elementwise(const why::Kernel& kernel) {
  if (kernel.accesses().empty() || !kernel.find(why::Kind::loop).empty()) return false;
  const why::Values values(kernel);
  std::set<why::Polynomial> indices;
  for (const why::Access& access : kernel.accesses()) {
    const std::optional<why::Address> address = values.address_of(access);
    if (!address || access.is_volatile() || address->base.space() == why::AddressSpace::local) return false;
    if (access.stores || !address->index.number()) indices.insert(address->index);
  }
  const auto is_id = [&](const std::string& symbol) {
    return symbol.starts_with("get_global_id") || symbol.starts_with("get_local_id");
  };
  return indices.size() == 1 && std::ranges::any_of(indices.begin()->symbols(), is_id);
}

void analyse(const why::Kernel& kernel, Signature& signature) {
  for (const why::Node* query : kernel.find(why::is_query))
    signature.dimensions = std::clamp<std::size_t>(
        static_cast<std::size_t>((*query)[0].value.value_or(0)) + 1, signature.dimensions, 3);
  const auto is_lost = [](const why::Access& access) { return access.targets.empty(); };
  if (std::ranges::any_of(kernel.accesses(), is_lost) ||
      kernel.parameter_count() != signature.parameters.size())
    return;
  signature.is_analysed = true;
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    Inspected& parameter = signature.parameters[index];
    if (!parameter.declared.is_pointer()) continue;
    parameter.steers =
        parameter.lanes && steers(kernel, kernel.function()[index], is_integer(parameter.lanes->type));
    parameter.loads = parameter.stores = false;
    for (const why::Access& access : kernel.accesses()) {
      if (!access.targets.contains({&kernel.function()[index], true})) continue;
      parameter.loads |= access.loads;
      parameter.stores |= access.stores && !parameter.declared.is_read_only;
    }
  }
  signature.is_elementwise = is_elementwise(kernel);
}

}  // namespace

std::vector<Signature> signatures_in(const Launch& source, const std::string& wanted_device,
                                     watchdog::Limits limits) {
  const auto of_kernel = [&](const std::string& name) {
    Launch launch = source;
    launch.kernel = name;
    return launch;
  };
  const auto ask_the_driver = [&](const Message&, const Worker::Listener&) {
    const watchdog::Deadline deadline(watchdog::Scope::whole_case);
    const Device device(find_device(wanted_device, false));
    Programs programs(device, {});
    std::vector<Signature> found;
    for (const std::string& name : source.kernel.empty() ? kernel_names(programs.with_appendix(source, ""))
                                                         : std::vector{source.kernel})
      found.push_back(from_the_driver(of_kernel(name), programs));
    return Message(found);
  };
  auto signatures = Worker(limits, ask_the_driver).ask({}).get<std::vector<Signature>>();

  const std::vector<Case> no_cases;
  why::Lab lab({wanted_device, {}, limits}, no_cases);
  lab.allow(limits.case_seconds);
  why::KernelCache cache(std::bind_front(&why::Lab::macros, &lab), {});
  for (Signature& signature : signatures) {
    Launch launch = of_kernel(signature.kernel);
    launch.args.resize(signature.parameters.size(), Number{});
    try {
      analyse(*cache.kernel_of(launch), signature);
    } catch (const std::runtime_error&) {
      continue;  // the qualifiers then decide
    }
  }
  return signatures;
}

}  // namespace clwhy
