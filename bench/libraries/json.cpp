/// \file
/// Debian's nlohmann-json3-dev.

#include "inputs.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

static const json Document = [] {
  json Records;
  for (int I = 0; I < 300; ++I)
    Records.push_back({{"id", Numbers[I]},
                       {"line", Text.substr(40 * I, Numbers[I] % 60)},
                       {"position", {I / 7.0, Numbers[I] / 3.0}}});
  return Records;
}();
static const std::string Written = Document.dump(2);

WORKLOADS = {{"parse", [] { return std::hash<json>()(json::parse(Written)); }},
             {"write", [] { return hash(Document.dump()); }},
             {}};
