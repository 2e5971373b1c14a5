#include "run/worker.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "run/driver_cache.hpp"
#include "run/session.hpp"
#include "support/exit_code.hpp"

namespace clwhy {
namespace {

constexpr std::array kInterruptions{SIGINT, SIGTERM, SIGHUP};
constexpr int kPollMilliseconds = 50;

volatile std::sig_atomic_t interruption = 0;

// CBOR, which unlike JSON text takes a compiler's log whatever bytes it holds.
void send_message(int socket, const Message& message) {
  const std::vector<std::uint8_t> bytes = Message::to_cbor(message);
  const std::size_t size = bytes.size();
  send(socket, &size, sizeof(size), MSG_NOSIGNAL);
  send(socket, bytes.data(), size, MSG_NOSIGNAL);
}

// Nothing once the other side has gone.
std::optional<Message> receive_message(int socket) {
  std::size_t size = 0;
  if (recv(socket, &size, sizeof(size), MSG_WAITALL) != sizeof(size)) return std::nullopt;
  std::vector<std::uint8_t> bytes(size);
  if (recv(socket, bytes.data(), size, MSG_WAITALL) != std::ssize(bytes)) return std::nullopt;
  return Message::from_cbor(bytes);
}

Message answer(const Worker::Handler& handler, const Message& request, int socket) {
  try {
    try {
      return {{"answer", handler(request, [=](const Message& news) {
                 send_message(socket, {{"news", news}});
               })}};
    } catch (...) {
      std::rethrow_exception(classify_exception());
    }
  } catch (const Refusal& refusal) {
    return {{"refusal", refusal.what()}};
  } catch (const Unsupported& reason) {
    return {{"unsupported", reason.what()}};
  } catch (const Failure& failure) {
    return {{"failure", failure.what()}};
  }
}

[[noreturn]] void serve(const Worker::Handler& handler, int socket) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t for_the_parent;
  sigemptyset(&for_the_parent);
  for (const int number : kInterruptions) sigaddset(&for_the_parent, number);
  sigprocmask(SIG_BLOCK, &for_the_parent, nullptr);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // a kernel's printf must not get into the results
  while (const std::optional<Message> request = receive_message(socket)) {
    const Message reply = answer(handler, *request, socket);
    std::fflush(stdout);
    send_message(socket, reply);
  }
  _exit(0);
}

}  // namespace

void stop_if_interrupted() {
  if (interruption != 0) throw Interrupted{interruption};
}

Worker::Worker(watchdog::Limits limits, Handler handler) : limits_(limits), handler_(std::move(handler)) {
  std::signal(SIGCHLD, SIG_DFL);  // ignored, it would take the child's exit status away
  for (const int number : kInterruptions) {
    const auto before = std::signal(number, [](int caught) { interruption = caught; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
}

void Worker::start() {
  watchdog::reset();
  std::array<int, 2> ends{};
  std::fflush(stdout);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 || (child_ = fork()) < 0)
    throw Refusal(fmt::format("cannot start a process: {}", std::strerror(errno)));
  close(ends[child_ == 0 ? 0 : 1]);
  if (child_ == 0) serve(handler_, ends[1]);
  socket_ = ends[0];
}

// Returns how the process ended, as waitpid tells it.
int Worker::stop() {
  int status = 0;
  if (child_ <= 0) return status;
  kill(child_, SIGKILL);
  waitpid(std::exchange(child_, 0), &status, 0);
  close(socket_);
  watchdog::end_deadlines();
  return status;
}

void Worker::await_message() {
  for (pollfd waiting{socket_, POLLIN};;) {
    stop_if_interrupted();
    if (const std::optional<std::string> late = watchdog::overdue(limits_)) {
      stop();
      throw Died("timed out: " + *late, kExitTimedOut);
    }
    if (poll(&waiting, 1, kPollMilliseconds) > 0) return;
  }
}

void Worker::report_death() {
  const int status = stop();
  stop_if_interrupted();
  const std::optional<std::string> trouble = driver_cache_trouble();
  const std::string cause = trouble ? ". " + *trouble : "";
  if (!WIFSIGNALED(status))
    throw Died(fmt::format("crashed (the driver exited with {}{})", WEXITSTATUS(status), cause), kExitFailed);
  const int number = WTERMSIG(status);
  const char* name =
      number == SIGKILL ? "killed, probably because the host is out of memory" : strsignal(number);
  throw Died(fmt::format("crashed ({}{})", name, cause), -number);
}

Message Worker::ask(const Message& request, const Listener& listener) {
  if (child_ <= 0) start();
  send_message(socket_, request);
  for (;;) {
    await_message();
    const std::optional<Message> message = receive_message(socket_);
    if (!message) report_death();
    const std::string& kind = message->begin().key();
    const Message& content = message->front();
    if (kind == "answer") return content;
    if (kind == "news") {
      listener(content);
      continue;
    }
    if (kind == "unsupported") throw Unsupported(content.get<std::string>());
    if (kind == "refusal") throw Refusal(content.get<std::string>());
    stop();
    throw Failure(content.get<std::string>());
  }
}

}  // namespace clwhy
