// Turns descriptions of cases into verified executions, and remembers what became of each.
#pragma once

#include <exception>

#include "harness/execution.hpp"
#include "harness/programs.hpp"
#include "harness/tuning_file.hpp"

namespace clwhy {

struct SessionOptions {
  std::filesystem::path kernel_dir;
  std::filesystem::path tuning_file;
  bool tune = false;
  double tune_seconds = 10;                     // for each case
  std::function<void(const std::string&)> log;  // told of each candidate
};

// What is kept of a case for the whole run.
struct Record {
  std::exception_ptr stopped;       // an Unsupported or a Failure
  std::optional<double> max_error;  // set once verified
  std::optional<Choice> choice;
  std::string choice_origin;
  std::map<std::string, double> resources;
};

struct Ready {
  std::shared_ptr<Workspace> workspace;
  std::unique_ptr<Execution> execution;
};

class Session {
 public:
  Session(const Device& device, SessionOptions options);

  // Frees every other problem, then binds the cases, tuning and verifying each on its first start.
  // Throws Unsupported or Failure, and the same again on every later start.
  std::vector<Ready> start(const std::vector<const Case*>& cases);

  [[nodiscard]] const Record& record(const Case& variant) const { return records_.at(variant.name); }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const TuningFile& tuning() const { return tuning_; }
  Programs& programs() { return programs_; }

 private:
  Ready start_one(const Case& variant, Record& record);
  std::unique_ptr<Execution> bind(const Case& variant, const std::optional<Choice>& choice,
                                  Workspace& workspace);
  void choose(const Case& variant, Workspace& workspace, Record& record);
  std::optional<double> try_choice(const Case& variant, const Choice& choice, Workspace& workspace);

  const Device& device_;
  SessionOptions options_;
  Programs programs_;
  TuningFile tuning_;
  std::map<std::string, Record> records_;
  std::map<ProblemPtr, std::shared_ptr<Workspace>> held_;
};

// Call inside a catch block: gives whatever was thrown as an Unsupported or a Failure. A Refusal goes on up.
std::exception_ptr classify_exception();

}  // namespace clwhy
