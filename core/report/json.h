#pragma once

#include <nlohmann/json.hpp>

namespace shapescope::report {

using Json = nlohmann::ordered_json;

// In ASCII, so that no name from a model can steer a terminal. Broken UTF-8 becomes U+FFFD.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace shapescope::report
