// Upper bounds for the reads and the writes of images: the kernel without them.
#include "diagnose/why/analysis/effects.hpp"
#include "diagnose/why/probes/counting.hpp"
#include "diagnose/why/probes/plan.hpp"

namespace clwhy::why {
namespace {

const Node& coordinate_of(const Node& call) {
  const bool has_sampler = reads_image(call) && call.children.size() == 3 && !call[1].type.is_vector();
  const std::size_t position = has_sampler ? 2 : 1;
  const bool is_plain = call.children.size() == position + (reads_image(call) ? 1 : 2) &&
                        !call.name.ends_with('h') && !call[position].type.name.empty();
  if (!is_plain)
    throw Unsupported(
        "only the image functions of OpenCL C 1.2 can be measured, and not read_imageh or write_imageh");
  return call[position];
}

// The sum of the coordinates that matter, so that each stays computed.
std::string sum_of(const Type& coordinate) {
  return coordinate.lanes == 1 ? "at" : coordinate.lanes == 2 ? "at.x + at.y" : "at.x + at.y + at.z";
}

// The lanes differ, or the compiler would do the work of one for all. Each is computed alone, since vector
// arithmetic keeps a CPU's compiler from vectorising across work-items.
void leave_out_read(const Node& call, Edits& edits) {
  const Node& coordinate = coordinate_of(call);
  const std::string name = fmt::format("clwhy_pixel{}", call.span.begin);
  std::vector<std::string> lanes;
  for (std::size_t lane = 1; lane <= call.type.lanes; ++lane)
    lanes.push_back(fmt::format(
        fmt::runtime(call.type.is_float() ? "sum * {}e-4f + 0.125f" : "((int)sum + {}) & 127"), lane));
  const std::string pixel = fmt::format("({})({})", call.type.name, fmt::join(lanes, ", "));
  edits.insert(
      0, fmt::format("__attribute__((always_inline)) {} {}({} at) {{ const {} sum = {}; return {}; }}\n",
                     call.type.name, name, coordinate.type.name, coordinate.type.is_float() ? "float" : "int",
                     sum_of(coordinate.type), pixel));
  edits.replace({call.span.begin, coordinate.outer.begin}, name + "(");
}

// It still writes one pixel in four billion, so the compiler must have every value ready.
void leave_out_write(const Node& call, Edits& edits) {
  const Node& coordinate = coordinate_of(call);
  if (&statement_around(call) != &call) throw Unsupported("they are part of a larger expression");
  const std::string name = fmt::format("clwhy_put{}", call.span.begin);
  const char* const pixel = call.name.ends_with('f')    ? "float4"
                            : call.name.ends_with("ui") ? "uint4"
                                                        : "int4";
  edits.insert(
      0, fmt::format(
             "#define {0}(image, place, value) do {{ const {1} clwhy_at = (place); const {2} clwhy_value = "
             "(value); "
             "const uint4 clwhy_bits = as_uint4(clwhy_value); "
             "if ((clwhy_bits.x + 3 * clwhy_bits.y + 5 * clwhy_bits.z + 7 * clwhy_bits.w) == 0x9e3779b9u) "
             "{3}(image, clwhy_at, clwhy_value); }} while (0)\n",
             name, coordinate.type.name, pixel, call.name));
  edits.replace(call.name_span(), name);
}

void propose_left_out(const fact::BufferAccess& access, const Nodes& calls, const Planner& planner) {
  fact::ImageAccess facts{.access = access, .on_cpu = planner.on_cpu()};
  const Places places = planner.places_of(calls);
  const bool is_counted = planner.unit.trace && planner.unit.trace->flops;
  for (const Node* call : calls) facts.per_item += is_counted ? planner.unit.trace->pixels.at(call) : 0;
  if (is_counted && facts.per_item == 0)
    return planner.pass_over(Cause::images, facts, places, "no sampled work-item makes them");
  planner.or_not_tried(Cause::images, facts, places, [&] {
    Change change;
    Falsified falsified;
    for (const Node* call : calls) {
      (reads_image(*call) ? leave_out_read : leave_out_write)(*call, change.edits);
      if (reads_image(*call)) falsified.values.insert(call);
    }
    Rewrite rewrite = planner.made_safe(change, falsified);
    // What an image holds is not followed into later launches.
    if (planner.unit.launches.front() + 1 < planner.subject.launches.size())
      rewrite.launches_kept = planner.unit.launches.front() + 1;
    planner.propose(
        {.cause = Cause::images, .evidence = Evidence::upper_bound, .parts = {{facts, rewrite, places}}});
  });
}

}  // namespace

void plan_images(const Planner& planner) {
  const Kernel& kernel = planner.kernel();
  std::map<fact::BufferAccess, Nodes> by_image;
  for (const Node* call :
       kernel.find([](const Node& node) { return reads_image(node) || writes_image(node); })) {
    fact::BufferAccess access{reads_image(*call) ? fact::AccessKind::loads : fact::AccessKind::stores};
    for (const std::size_t position : images_of(*call, kernel))
      access.buffers.push_back(kernel.function()[position].name);
    if (access.buffers.empty()) access.buffers = {"an image"};
    by_image[access].push_back(call);
  }
  for (const auto& [access, calls] : by_image) propose_left_out(access, calls, planner);
}

}  // namespace clwhy::why
