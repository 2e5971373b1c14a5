#include "diagnose/simulator_message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>
#include <tuple>

namespace clwhy {
namespace {

// How Oclgrind's messages start, and our word for them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kKinds{{
    {"Read-write data race", SimulatorMessage::kRace},
    {"Write-write data race", SimulatorMessage::kRace},
    {"Invalid read of", SimulatorMessage::kOutOfBounds},
    {"Invalid write of", SimulatorMessage::kOutOfBounds},
    {"Index exceeds", SimulatorMessage::kOutOfBounds},
    {"Uninitialized", SimulatorMessage::kUninitialised},
    {"Controlflow depends on uninitialized", SimulatorMessage::kUninitialised},
    {"Work-group divergence", "divergence"},
    {"Work-item finished without waiting", SimulatorMessage::kNotAwaited},
}};

std::string between(const std::string& text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  if (start == std::string::npos) return "";
  const std::size_t first = start + open.size();
  return text.substr(first, text.find(close, first) - first);
}

SimulatorMessage titled(std::string title) {
  title = title.substr(0, title.find(" address 0x"));
  if (title.starts_with("Index (")) title = "Index exceeds" + between(title, "exceeds", "\n");
  for (const auto& [start, word] : kKinds) {
    if (title.starts_with(start)) return {std::string(word), title};
  }
  return {"", title};
}

}  // namespace

std::string SimulatorMessage::headline() const {
  std::string text;
  if (!lines.empty()) text = fmt::format("{}:{}: ", lines.front().file, lines.front().line);
  text += kind.empty() ? what : kind + ": " + what;
  for (std::size_t other = 1; other < lines.size(); ++other)
    text += fmt::format("{}{}:{}",
                        other > 1                ? ", "
                        : kind == kUninitialised ? ", also at "
                                                 : ", with ",
                        lines[other].file, lines[other].line);
  return kernel.empty() ? text : text + ", in kernel " + kernel;
}

SimulatorMessage parse_message(const std::string& message) {
  std::istringstream lines(message);
  std::string line;
  std::getline(lines >> std::ws, line);
  SimulatorMessage parsed = titled(line);
  // Its second line is the cause.
  if (line.starts_with("OCLGRIND FATAL") && std::getline(lines >> std::ws, line)) {
    parsed.what = "Oclgrind cannot simulate this: " + line;
  }
  while (std::getline(lines >> std::ws, line)) {
    if (line.starts_with("Kernel:")) std::istringstream(between(line, ":", "\n")) >> parsed.kernel;
    if (line.starts_with("At line ")) {
      const std::filesystem::path file = between(line.substr(0, line.rfind(':')), " of ", "\n");
      parsed.lines.push_back({file.lexically_normal().string(), std::stoul(between(line, "At line ", " "))});
    }
    if (line.find("ntity: ") != std::string::npos && line.find("Global(") != std::string::npos) {
      parsed.example +=
          (parsed.example.empty() ? "work-item (" : " and (") + between(line, "Global(", ")") + ")";
    }
  }
  parsed.is_by_group = message.find("ntity: Group(") != std::string::npos;
  if (parsed.kind == SimulatorMessage::kRace && message.find("_cmpxchg") != std::string::npos &&
      message.find(" = load ") != std::string::npos) {
    parsed.kind = SimulatorMessage::kNote;
    parsed.what =
        "A plain read beside a compare-exchange is formally a race, and harmless if the loop retries on a "
        "stale value";
  }
  const auto order = [](const SourceLine& at) { return std::tie(at.file, at.line); };
  std::ranges::sort(parsed.lines, {}, order);
  if (parsed.lines.size() > 1 && order(parsed.lines.front()) == order(parsed.lines.back()))
    parsed.lines.resize(1);
  return parsed;
}

}  // namespace clwhy
