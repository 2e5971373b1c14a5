#include "memory_model.hpp"

#include <algorithm>

namespace clwhy {

Requests price(RequestKind access, const std::vector<Touch>& touches, const Model& model) {
  const bool is_global = access == kGlobalLoad || access == kGlobalStore;
  const RequestCost cost = is_global                 ? global_cost(touches, model.sector)
                           : access == kConstantLoad ? constant_cost(touches)
                                                     : local_cost(touches, model.banks, access == kLocalLoad);
  return {.count = 1,
          .cost = cost.actual,
          .least = cost.ideal,
          .straddled = is_global ? static_cast<double>(straddled_sectors(touches, model.sector)) : 0,
          .bytes = static_cast<double>(distinct_blocks(touches, 1))};
}

bool is_one_address(const std::vector<Touch>& touches) {
  return std::ranges::count(touches, touches.front().address, &Touch::address) == std::ssize(touches);
}

std::map<std::size_t, double> serial_atomics(const std::vector<Touch>& touches, const Model& model) {
  std::map<std::size_t, double> by_address;
  for (const Touch& touch : touches) ++by_address[touch.address];
  if (is_one_address(touches)) by_address.begin()->second = 1;
  std::map<std::size_t, double> by_sector;
  for (const auto& [address, count] : by_address)
    by_sector[address / model.sector] = std::max(by_sector[address / model.sector], count);
  std::map<std::size_t, double> by_line;
  for (const auto& [sector, count] : by_sector) by_line[sector * model.sector / Model::kLineBytes] += count;
  return by_line;
}

double private_requests(const std::vector<Touch>& touches) {
  return static_cast<double>(distinct_blocks(touches, kBankBytes));
}

}  // namespace clwhy
