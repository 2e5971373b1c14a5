#include "run/session.hpp"

#include <algorithm>

#include "describe/choices.hpp"
#include "run/capacity.hpp"
#include "run/control.hpp"
#include "run/watchdog.hpp"
#include "support/error.hpp"

namespace clwhy {
namespace {

// How long the checks after timing may go on. The suite's own kernels have been through Oclgrind.
constexpr double kSecondsForForeignCode = 20;
constexpr double kSecondsForOwnCode = 0.02;

}  // namespace

std::exception_ptr classify_exception() {
  try {
    throw;
  } catch (const Refusal&) {
    throw;
  } catch (const Unsupported&) {
    return std::current_exception();
  } catch (const cl::Error& error) {
    if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY) {
      return std::make_exception_ptr(Unsupported("out of memory: " + describe(error)));
    }
    return std::make_exception_ptr(Failure(describe(error)));
  } catch (const std::bad_alloc&) {
    return std::make_exception_ptr(Unsupported("the host is out of memory"));
  } catch (const std::exception& error) {
    return std::make_exception_ptr(Failure(error.what()));
  }
}

std::unique_ptr<Execution> start_case(const Case& variant, const Selection& selection, Workspace& workspace,
                                      Programs& programs) {
  if (!variant.peer.ways.empty()) return variant.peer.ways.at(selection.way).start(workspace);
  if (variant.peer.start) return variant.peer.start(workspace);
  return start_kernels(variant, launches_of(variant, selection.choice), workspace, programs);
}

Session::Session(const Device& device, SessionOptions options)
    : device_(device), options_(std::move(options)), programs_(device, options_.kernel_dir) {}

std::vector<Ready> Session::start(const std::vector<const Case*>& cases) {
  for (const Case* variant : cases) {
    if (!variant->skip.empty()) throw Unsupported(variant->skip);
    if (const std::exception_ptr stopped = records_[variant->name.text()].stopped)
      std::rethrow_exception(stopped);
  }
  if (const auto reason = lack_of_memory(cases, device_.info)) throw Unsupported(*reason);
  std::erase_if(held_,
                [&](const auto& held) { return std::ranges::count(cases, held.first, &Case::problem) == 0; });

  std::vector<Ready> ready;
  for (const Case* variant : cases) {
    Record& record = records_[variant->name.text()];
    try {
      const std::string before = watchdog::blame(variant->name.text());
      ready.push_back(options_.runs_wrong && cases.size() == 1 ? start_even_if_wrong(*variant, record)
                                                               : start_one(*variant, record));
      watchdog::blame(before);
    } catch (const Unsupported&) {
      record.stopped = std::current_exception();
      throw;
    } catch (...) {
      held_.erase(variant->problem);  // a wrong kernel may have damaged the inputs
      record.stopped = classify_exception();
      std::rethrow_exception(record.stopped);
    }
  }
  return ready;
}

Ready Session::start_one(const Case& variant, Record& record) {
  std::shared_ptr<Workspace>& workspace = held_[variant.problem];
  if (!workspace) workspace = std::make_shared<Workspace>(device_, variant.problem);
  learn_from_control(*workspace, programs_);
  if (!record.selection)
    record.selection = options_.select ? options_.select(variant, *workspace, programs_) : Selection{};
  Ready ready{workspace, start_case(variant, *record.selection, *workspace, programs_)};
  if (record.verification) {
    prepare_unchecked(variant, *ready.execution, *workspace);
  } else {
    record.verification = verify(variant, *ready.execution, *workspace);
    record.resources = ready.execution->resources();
  }
  return ready;
}

Ready Session::start_even_if_wrong(const Case& variant, Record& record) {
  try {
    return start_one(variant, record);
  } catch (const WrongResult& wrong) {
    record.wrong = wrong.what();
  }
  // On fresh buffers, which no other case gets.
  held_.erase(variant.problem);
  Problem problem = *variant.problem;
  problem.unverified = true;
  for (Buffer& buffer : problem.buffers) buffer.expect = nullptr;
  Ready ready{std::make_shared<Workspace>(device_, share(std::move(problem)))};
  if (!record.selection)
    record.selection = {variant.tunable.launches ? std::optional(default_choice(variant.tunable))
                                                 : std::nullopt};
  record.verification.emplace();
  ready.execution = start_case(variant, *record.selection, *ready.workspace, programs_);
  prepare_unchecked(variant, *ready.execution, *ready.workspace);
  record.resources = ready.execution->resources();
  return ready;
}

void Session::verify_after_timing(const Case& variant, const Ready& ready) {
  Record& record = records_.at(variant.name.text());
  if (!record.wrong.empty()) return;
  const bool is_foreign =
      std::ranges::any_of(launches_of(variant, record.selection->choice),
                          [&](const Launch& launch) { return programs_.files().is_foreign(launch); });
  const bool is_repeat = record.verification->launches > 1;
  if (is_repeat && !is_foreign) return;
  const double seconds = is_repeat ? 0 : is_foreign ? kSecondsForForeignCode : kSecondsForOwnCode;
  const std::string before = watchdog::blame(variant.name.text());
  try {
    verify_again(variant, *ready.execution, *ready.workspace, seconds, *record.verification);
  } catch (const WrongResult& wrong) {
    if (!options_.runs_wrong) throw;
    record.wrong = wrong.what();
    held_.erase(variant.problem);
  }
  watchdog::blame(before);
}

}  // namespace clwhy
