#include "diagnose/why/source/parser.hpp"

#include "support/json.hpp"

namespace clwhy::why {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, form, name, bytes, alignment, lanes, space, is_volatile, inner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, kind, name, span, outer, name_at, declaration, type, value, children)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inclusion, file, span, included)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parsed, root, inclusions, skipped, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParseRequest, folder, file, files, options, wants_tree)

Parser::Parser()
    : worker_({.case_seconds = 60}, [](const Message& request, const Worker::Listener&) {
        const watchdog::Deadline deadline(watchdog::Scope::whole_case);
        return Message(parse_with_libclang(request.get<ParseRequest>()));
      }) {
  const Parsed trial =
      parse({.folder = "/", .file = "/trial.cl", .files = {{"/trial.cl", "constant uint x = 0;"}}});
  if (!trial.errors.empty()) {
    throw Refusal(
        "--why needs clang's OpenCL header, which Debian has in libclang-common-N-dev. libclang says: " +
        trial.errors.front());
  }
}

Parsed Parser::parse(const ParseRequest& request) { return worker_.ask(request).get<Parsed>(); }

}  // namespace clwhy::why
