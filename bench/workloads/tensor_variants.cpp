#include "workloads/tensor_variants.hpp"

#include <algorithm>
#include <cmath>

#include "parts/parameter.hpp"
#include "reference/transpose.hpp"

namespace clwhy {
namespace {

const Axis kSideAxis{.name = "n", .unit = "rows"};
const Axis kProductsAxis{.name = "m", .unit = "products"};
const Axis kBatchAxis{.name = "batch", .unit = "candidates", .kind = AxisKind::scale};

constexpr std::array kFactors{"a", "b", "c"};
constexpr std::size_t kWarp = 32;

std::size_t length_of(TensorShape shape) { return shape.m * shape.n * shape.n; }

double power(TensorShape shape, int exponent) { return std::pow(static_cast<double>(shape.n), exponent); }

Routine on_arrays(TensorShape shape, decltype(reference::tensor_sums)* routine) {
  return [=](const Arrays& arrays) {
    routine({as_int(shape.n), as_int(shape.m), arrays.get<float>("a"), arrays.get<float>("b"),
             arrays.get<float>("c")},
            arrays.get<float>("errors"));
  };
}

// One for each element of the tensor: 1 where the product of two matrices has a term.
Buffer target_table(std::size_t n) {
  const std::size_t entries = n * n;
  return input<std::uint8_t>("targets", entries * entries * entries, [=](std::span<std::uint8_t> table) {
    for (std::size_t t = 0; t < table.size(); ++t) {
      const std::size_t ij = t / entries / entries;
      const std::size_t kl = (t / entries) % entries;
      table[t] = static_cast<std::uint8_t>(ij % n == kl / n && t % entries == (kl % n) * n + ij / n);
    }
  });
}

Problem make_problem(TensorShape shape, std::size_t batch, double low = -1) {
  const auto m = static_cast<double>(shape.m);
  const auto count = static_cast<double>(batch);
  Problem problem{.reference = on_arrays(shape, reference::tensor_errors<double>),
                  // A sum of n^6 squares, each of a sum of m products.
                  .tolerance = {.relative = sum_tolerance(power(shape, 6) + 4 * m, 1).absolute},
                  // A B once, then m FMAs, a subtraction and a squaring FMA per element.
                  .flops = count * (power(shape, 4) * m + power(shape, 6) * (2 * m + 3)),
                  .traffic = Traffic::read,
                  .rates = {{"candidates_per_second", count}}};
  for (const char* factor : kFactors)
    problem.buffers.push_back(input<float>(factor, batch * length_of(shape), low, 1));
  problem.buffers.push_back(output<float>("errors", batch));
  problem.useful_bytes = total_bytes(problem.buffers);
  problem.buffers.push_back(target_table(shape.n));
  return problem;
}

Launch start(TensorShape shape, std::size_t batch, const std::string& file, std::string name) {
  return kernel("workloads/" + file, std::move(name))
      .with_defines({{"N", shape.n}, {"M", shape.m}})
      .with_args("a", "b", "c", "errors", as_int(batch));
}

// As many as have room in local memory, beside one partial sum per work-item.
std::size_t candidates_that_fit(TensorShape shape, std::size_t group, std::size_t local_bytes) {
  constexpr std::size_t kMostPadding = 6;  // floats, out to a float4's boundary at both ends
  const std::size_t floats_per_factor = (local_bytes / sizeof(float) - group) / kFactors.size();
  return (floats_per_factor - kMostPadding) / length_of(shape);
}

Tunable tuned_for_gpu(TensorShape shape, std::size_t batch, const Setup& setup) {
  const std::size_t n = shape.n;
  const std::size_t local_bytes = setup.device.local_bytes;
  const auto launches = [=](const Choice& choice) -> std::vector<Launch> {
    const std::size_t group = choice.at("GROUP");
    const std::size_t items_each = n * n * n / choice.at("K_EACH");
    if (items_each > group) return {};
    const std::size_t candidates =
        std::clamp<std::size_t>(candidates_that_fit(shape, group, local_bytes), 1, group / items_each);
    return {start(shape, batch, "tensor_error_gpu.cl", "tuned")
                .with_defines(as_defines(choice, {{"CANDIDATES", candidates}, {"STEP", n == 4 ? 2 : 4}}))
                .over(ceil_div(batch, candidates) * group)
                .in_groups_of(group)};
  };
  // By n: the divisors that leave a work-item at most 128 sums, K_EACH * n^3, for its registers.
  const std::map<std::size_t, std::vector<std::size_t>> k_each{
      {2, {2, 1}}, {3, {3, 1}}, {4, {2, 1}}, {5, {1}}};
  // A group too small for a candidate's work-items gives each more sums, even if they spill.
  const bool fits = n * n * n / k_each.at(n).front() <= setup.device.largest_group;
  return {.parameters = {{.name = "K_EACH", .values = fits ? k_each.at(n) : std::vector{n}},
                         group_parameter("GROUP", n == 3 || n == 4 ? 64 : 128, {32, 64, 128, 256}, setup)},
          .launches = launches};
}

Tunable tuned_for_cpu(TensorShape shape, std::size_t batch, const Setup& setup) {
  const auto launches =
      [=, floats = vector_of("float", setup.lanes())](const Choice& choice) -> std::vector<Launch> {
    return {start(shape, batch, "tensor_error_cpu.cl", "tuned")
                .with_defines(as_defines(choice, {{"FLOATS", floats}}))
                .over(ceil_div(batch, kCpuVectorLanes))
                .in_groups_of(1)};
  };
  // The largest tile that fits the registers, beside A B for each of its rows and one entry of C.
  const std::size_t n = shape.n;
  const auto fits = [&](std::size_t rows, std::size_t columns) {
    return rows * (columns + 1) < vector_registers(setup);
  };
  std::size_t rows = n;
  while (n % rows != 0 || !fits(rows, n)) --rows;
  return {.parameters = {starting_at("MN_EACH", fits(rows, n * n) ? n * n : n, {n, n * n}),
                         starting_at("L_EACH", rows, {1, n}), starting_at("UNROLL", 1, {shape.m})},
          .launches = launches,
          .rivals = {{{"UNROLL", shape.m}}}};
}

}  // namespace

TensorErrors::TensorErrors(const Suite& suite, TensorShape shape, std::size_t batch)
    : setup_(suite.setup()), shape_(shape), batch_(batch), problem_(share(make_problem(shape, batch))) {}

TensorErrors TensorErrors::near(const reference::Scheme& scheme, float distance, Tolerance tolerance) const {
  Problem problem = *problem_;
  problem.tolerance = tolerance;
  const std::array exact{scheme.a, scheme.b, scheme.c};
  for (std::size_t factor = 0; factor < exact.size(); ++factor) {
    Buffer& buffer = problem.buffers.at(factor);
    buffer.fill = [=, noise = buffer.fill, values = exact.at(factor)](std::span<std::byte> bytes) {
      noise(bytes);
      const auto all = view_as<float>(bytes);
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = values[i % values.size()] + distance * all[i];
    };
  }
  TensorErrors moved = *this;
  moved.problem_ = share(problem);
  return moved;
}

Name TensorErrors::name(std::string variant) const {
  return {std::move(variant), {kSideAxis(shape_.n), kProductsAxis(shape_.m), kBatchAxis(batch_)}};
}

Case TensorErrors::item_each(const std::string& kernel, ProblemPtr problem) const {
  // Small groups, so that a small batch still reaches every compute unit.
  const std::size_t group =
      setup_.group.value_or(Size{setup_.gpu_kernels ? 2 * kWarp : kCpuVectorLanes, 1}).count();
  return launching(name(kernel), std::move(problem),
                   start(shape_, batch_, "tensor_error.cl", kernel).over(batch_).in_groups_of(group));
}

Case TensorErrors::naive() const {
  Case variant = item_each("naive", problem_);
  variant.launches[0].args.insert(variant.launches[0].args.end(), {as_int(shape_.n), as_int(shape_.m)});
  return variant;
}

Case TensorErrors::fixed_sizes() const { return item_each("fixed_sizes", problem_); }

Case TensorErrors::dot_products() const {
  Case variant = item_each("dot_products", problem_);
  variant.launches[0].args.emplace_back("targets");
  return variant;
}

// Making a structure of arrays is a transpose, with a candidate per row.
Case TensorErrors::repacked() const {
  Case variant = item_each("interleaved", problem_);
  variant.name = name("repacked");
  const std::size_t length = length_of(shape_);
  const Size tile = setup_.fit(kSquareGroup);
  for (std::size_t factor = 0; factor < kFactors.size(); ++factor) {
    const std::string packed = fmt::format("packed_{}", kFactors.at(factor));
    variant.scratch.push_back(scratch<float>(packed, batch_ * length));
    variant.launches.back().args[factor] = packed;
    variant.launches.insert(
        variant.launches.begin(),
        kernel("workloads/transpose.cl", "tiled")
            .with_defines({{"GROUP_X", tile.width}, {"GROUP_Y", tile.height}, {"PADDING", 1}})
            .with_args(kFactors.at(factor), packed, as_int(length), as_int(batch_))
            .over(Size{length, batch_})
            .in_groups_of(tile));
  }
  return variant;
}

std::pair<Case, Case> TensorErrors::interleaved_and_hoisted() const {
  Problem problem = *problem_;
  problem.reference = [batch = batch_, errors = problem_->reference](Arrays arrays) {
    std::map<std::string, std::vector<float>> in_order;
    for (const char* factor : kFactors) {
      in_order[factor].resize(arrays.get<float>(factor).size());
      reference::transpose(arrays.get<float>(factor), in_order[factor], batch);
      arrays.bytes[factor] = std::as_writable_bytes(std::span(in_order[factor]));
    }
    errors(arrays);
  };
  const ProblemPtr shared = share(problem);
  return {item_each("interleaved", shared), item_each("hoisted", shared)};
}

Case TensorErrors::by_groups(const std::string& kernel) const {
  // A candidate has n^3 register tiles, which fit one warp up to n = 3.
  const std::size_t group = setup_.group.value_or(Size{shape_.n <= 3 ? kWarp : 2 * kWarp, 1}).count();
  Case variant = launching(name(kernel), problem_,
                           start(shape_, batch_, "tensor_error_groups.cl", kernel)
                               .with_defines({{"GROUP", group}})
                               .over(batch_ * group)
                               .in_groups_of(group));
  if (kernel == "gram") {
    const auto m = static_cast<double>(shape_.m);
    // Three inner products and their product per pair, then a trace per r.
    variant.own_flops = static_cast<double>(batch_) *
                        (m * (m + 1) / 2 * (6 * power(shape_, 2) + 3) + 3 * m * power(shape_, 3));
    variant.note = "cancels near an exact scheme: see gram_near_exact";
  }
  return variant;
}

Case TensorErrors::tuned() const {
  return {.name = name("tuned"),
          .problem = problem_,
          .tunable = setup_.gpu_kernels ? tuned_for_gpu(shape_, batch_, setup_)
                                        : tuned_for_cpu(shape_, batch_, setup_)};
}

Case TensorErrors::eigen() const {
  return {.name = name("eigen"),
          .problem = problem_,
          .peer = on_host(on_arrays(shape_, reference::tensor_errors<float>))};
}

Case TensorErrors::accumulating(const std::string& line, const Problem& problem) const {
  Case variant = naive();
  variant.name = name("line_" + line);
  variant.problem = share(problem);
  variant.launches[0].defines.emplace_back("ACCUMULATE", line);
  return variant;
}

Case TensorErrors::with_plain_sum() const {
  Problem problem = make_problem(shape_, batch_, 0);  // positive, so that the sum does not cancel
  problem.reference = on_arrays(shape_, reference::tensor_sums);
  return accumulating("plain_sum", problem);
}

Case TensorErrors::with_line_removed() const {
  return accumulating(
      "removed",
      {.buffers = problem_->buffers,
       .reference = [](const Arrays& arrays) { std::ranges::fill(arrays.get<float>("errors"), 0); },
       .useful_bytes = static_cast<double>(batch_ * sizeof(float)),
       .traffic = Traffic::none,
       .note = "computes nothing"});
}

}  // namespace clwhy
