// Turns descriptions of cases into verified executions, and remembers what became of each.
#pragma once

#include <exception>

#include "run/programs.hpp"
#include "run/verify.hpp"

namespace clwhy {

enum class ChoiceOrigin { defaults, tuned, saved, first_use };

// Which of a case's tunable values, or of a library's ways, runs.
struct Selection {
  std::optional<Choice> choice;
  ChoiceOrigin origin = ChoiceOrigin::defaults;
  std::size_t way = 0;
  std::vector<std::string> wrong_ways;  // passed over for a wrong result
};

// Binds the case so, unverified.
std::unique_ptr<Execution> start_case(const Case& variant, const Selection& selection, Workspace& workspace,
                                      Programs& programs);

struct SessionOptions {
  std::filesystem::path kernel_dir;
  std::function<Selection(const Case&, Workspace&, Programs&)> select;  // without it, the defaults run
  bool runs_wrong = false;  // a lone case that does not verify is started all the same
};

// What is kept of a case for as long as its process lives.
struct Record {
  std::exception_ptr stopped;  // an Unsupported or a Failure
  std::optional<Selection> selection;
  std::optional<Verification> verification;
  std::map<std::string, double> resources;
  std::string wrong;  // why it does not verify, under runs_wrong
};

struct Ready {
  std::shared_ptr<Workspace> workspace;
  std::unique_ptr<Execution> execution;
};

class Session {
 public:
  Session(const Device& device, SessionOptions options);

  // Frees every other problem, then binds the cases, selecting and verifying each on its first start.
  // Throws Unsupported or Failure, and the same again on every later start.
  std::vector<Ready> start(const std::vector<const Case*>& cases);

  // Call it once a case has been timed. Throws a Failure.
  void verify_after_timing(const Case& variant, const Ready& ready);

  [[nodiscard]] const Record& record(const Case& variant) const { return records_.at(variant.name.text()); }
  [[nodiscard]] const Device& device() const { return device_; }
  Programs& programs() { return programs_; }

 private:
  Ready start_one(const Case& variant, Record& record);
  Ready start_even_if_wrong(const Case& variant, Record& record);

  const Device& device_;
  SessionOptions options_;
  Programs programs_;
  std::map<std::string, Record> records_;
  std::map<ProblemPtr, std::shared_ptr<Workspace>> held_;
};

// Call inside a catch block: gives whatever was thrown as an Unsupported or a Failure. A Refusal goes on up.
std::exception_ptr classify_exception();

}  // namespace clwhy
