#pragma once

#include <CLI/CLI.hpp>

namespace clwhy {

// A flag that takes one of these words.
template <class T>
CLI::Option* add_word(CLI::App& app, const std::string& flag, T& value, const std::map<std::string, T>& words,
                      const std::string& help) {
  const auto store = [=, &value](const std::string& word) { value = words.at(word); };
  return app.add_option_function<std::string>(flag, store, help)->check(CLI::IsMember(words))->type_name("");
}

}  // namespace clwhy
