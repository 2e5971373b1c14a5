// The file of --explain_out. docs/explain.md describes it.
#pragma once

#include <nlohmann/json.hpp>

#include "diagnose/explain/costs.hpp"
#include "diagnose/explain/explanation.hpp"

namespace clwhy {

class ExplanationFile {
 public:
  ExplanationFile(const Model& model, const Costs& costs);

  void add(const Explanation& explanation);
  void add_unexplained(const std::string& name, const std::string& outcome, const std::string& reason);
  [[nodiscard]] std::string text(bool is_complete);

 private:
  Model model_;
  nlohmann::ordered_json document_;
};

}  // namespace clwhy
