#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "capture/capture.hpp"
#include "cli/requests.hpp"
#include "output/console.hpp"
#include "support/exit_code.hpp"

namespace clwhy {
namespace {

int run(const Options& options) {
  if (!options.capture.folder.empty()) return capture::capture_program(capture_request(options));
  if (!options.trial.folder.empty()) return trial::try_in_program(trial_request(options));
  if (!options.init.empty()) return write_first_experiment(init_request(options));
  if (options.describes) return describe_by_measurement(describe_request(options));
  if (options.checks) return check(check_request(options));
  if (options.explains) return explain(explain_request(options));
  if (options.asks_why) return why::diagnose_cases(why_request(options));
  if (!options.lists_devices) return time_cases(timing_request(options));
  say(list_devices());
  return 0;
}

int complain(const std::string& cause, int status = kExitRefused) {
  show_progress("");
  std::cerr << "clwhy: " << cause << "\n";
  return status;
}

int status_of_run(int argc, char** argv) {
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    const int status = options ? run(*options) : 0;
    require_stdout_written();
    stop_if_interrupted();
    return status;
  } catch (const Interrupted& interruption) {
    return complain("interrupted. Cases that finished, if any, are kept", -interruption.signal);
  } catch (const cl::Error& error) {
    return complain(describe(error));
  } catch (const std::bad_alloc&) {
    return complain("the host is out of memory");
  } catch (const std::exception& error) {
    return complain(error.what());
  }
}

// So that the shell sees the real cause. A core dump of this process would hide the worker's.
void end_with_signal(int number) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace
}  // namespace clwhy

int main(int argc, char** argv) {
  // A closed stdout must fail its writes, and not pass them to the next file that is opened.
  while (fcntl(STDOUT_FILENO, F_GETFD) < 0 && open("/dev/null", O_RDONLY) >= 0) continue;
  std::signal(SIGXFSZ, SIG_IGN);  // the write then fails with a cause that can be named
  const int status = clwhy::status_of_run(argc, argv);
  if (status < 0) clwhy::end_with_signal(-status);
  return status < 0 ? 128 - status : status;
}
