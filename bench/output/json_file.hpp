// What the JSON files of the diagnosing modes share.
#pragma once

#include "describe/device_info.hpp"
#include "output/version.hpp"
#include "support/json.hpp"

namespace clwhy {

using Json = nlohmann::ordered_json;

inline std::string file_text(const Json& document) {
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline Json measured_on(const DeviceInfo& device) {
  return {{"device", device.name},
          {"device_kind", device.kind()},
          {"driver", device.driver},
          {"version", kVersion},
          {"commit", kCommit}};
}

}  // namespace clwhy
