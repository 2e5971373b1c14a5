#include "run/drift.hpp"

#include <nlohmann/json.hpp>

namespace clwhy {

void to_json(nlohmann::json& to, const Drift& drift) {
  to = {drift.differing, drift.compared, drift.largest};
}

void from_json(const nlohmann::json& from, Drift& drift) { drift = {from.at(0), from.at(1), from.at(2)}; }

}  // namespace clwhy
