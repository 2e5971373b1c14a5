#include "diagnose/why/probes/scaffold.hpp"

#include <algorithm>

namespace clwhy::why {
namespace {

constexpr const char* kStart = R"(
  clwhy_state clwhy_own = {clwhy_keep};
  clwhy_state* const clwhy = &clwhy_own;
  clwhy->lane = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
  clwhy->item = clwhy->lane + get_local_size(0) * get_local_size(1) * get_local_size(2) *
      (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)));
)";

class Scaffold {
 public:
  Scaffold(const Change& change, const Subject& subject, std::size_t launch)
      : change_(change),
        subject_(subject),
        launch_(launch),
        kernel_(*subject.kernels[launch]),
        text_(kernel_.program().text.chars) {}

  std::string source(const std::vector<std::size_t>& group) {
    for (std::size_t index = 0; index < kernel_.accesses().size(); ++index) {
      if (change_.redirects.contains(index) || change_.clamped.contains(index)) reroute(index);
    }
    for (const Location& memory : bases_) remember(memory);
    pass_state();
    frame_kernel(group);
    const std::string state = fmt::format("typedef struct {{ uint keep, item, lane; {} }} clwhy_state;\n",
                                          fmt::join(change_.fields, " "));
    return "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n" + state +
           change_.functions + change_.edits.applied_to(text_);
  }

 private:
  static std::string base_of(const Location& memory) {
    return fmt::format("base{}", memory.declaration->name_at);
  }

  void remember(const Location& memory) {
    const Node& declaration = *memory.declaration;
    const std::string space = keyword_of(memory.space());
    change_.fields.insert(fmt::format("{} char* {};", space, base_of(memory)));
    const std::string statement = fmt::format(" clwhy->{} = ({} char*){}{};", base_of(memory), space,
                                              memory.is_pointee ? "" : "&", memory.name());
    if (declaration.parent->kind == Kind::declaration) {
      change_.edits.insert(declaration.parent->span.end, statement);
    } else {
      change_.prologue += statement;
    }
  }

  void add_address_function(std::size_t index, const Access& access, const Redirect& redirect) {
    const std::string pointer = keyword_of(access.target().space()) + " char*";
    const std::string base = "clwhy->" + base_of(access.target());
    const std::size_t total = subject_.bytes_of(access.target(), launch_);
    const std::size_t bytes = redirect.word > 0 ? redirect.word : access.bytes;
    const std::size_t alignment = std::min(bytes, access.alignment);
    const std::size_t last = (total - std::min(total, bytes)) / alignment * alignment;
    const bool is_clamped = change_.clamped.contains(index);
    // The falsified condition may also have been what kept a vector aligned.
    const std::string align = access.type.is_vector() ? fmt::format(" at -= at % {}u;", alignment) : "";
    const std::string clamp = is_clamped ? fmt::format("at = at < {0}u ? at : {0}u;{1}", last, align) : "";
    const std::string body = !redirect.only_looks
                                 ? fmt::format("{} {} return {} + at;", clamp, redirect.code, base)
                                 : redirect.code + " return old;";
    change_.functions += helper_function(pointer, fmt::format("clwhy_at{}", index), pointer + " old",
                                         fmt::format("uint at = old - {}; {}", base, body));
    bases_.insert(access.target());
  }

  void reroute_vector_call(std::size_t index, const Access& access) {
    const Node& call = *access.node;
    const std::string space = keyword_of(access.target().space());
    const std::string pointer = fmt::format("{} {}*", space, access.type.name);
    const std::string address =
        fmt::format("({})clwhy_at{}(clwhy, ({} char*)p + offset * {})", pointer, index, space, access.bytes);
    const std::string name = fmt::format("clwhy_vector{}", index);
    change_.functions +=
        access.loads
            ? helper_function(call.type.name, name, fmt::format("size_t offset, {} p", pointer),
                              fmt::format("return {}(0, {});", call.name, address))
            : helper_function("void", name,
                              fmt::format("{} data, size_t offset, {} p", call[0].type.name, pointer),
                              fmt::format("{}(data, 0, {});", call.name, address));
    call_helper(call, name, change_.edits);
    change_.edits.wrap(access.pointer->outer, "(" + pointer + ")(", ")", 1);
  }

  // The words that the kernel does not use are then never loaded.
  void reroute_words(std::size_t index, const Access& access, std::size_t word) {
    const Node& node = *access.node;
    const std::string space = keyword_of(access.target().space());
    const std::string type = word == 4 ? "uint" : word == 2 ? "ushort" : "uchar";
    const std::string name = fmt::format("clwhy_words{}", index);
    const std::string both =
        fmt::format("union {{ {} whole; {} words[{}]; }} both;", access.type.name, type, access.bytes / word);
    std::string moves;
    for (std::size_t at = 0; at < access.bytes; at += word) {
      const std::string memory = fmt::format("*({} {}*)clwhy_at{}(clwhy, p + {})", space, type, index, at);
      moves += fmt::format(fmt::runtime(access.loads ? " both.words[{0}] = {1};" : " {1} = both.words[{0}];"),
                           at / word, memory);
    }
    change_.edits.insert(
        node.enclosing(Kind::function)->span.begin,
        access.loads
            ? helper_function(access.type.name, name, space + " char* p",
                              both + moves + " return both.whole;")
            : helper_function("void", name, fmt::format("{} char* p, {} value", space, access.type.name),
                              both + " both.whole = value;" + moves));
    const std::string call = fmt::format("{}(clwhy, ({} char*)&(", name, space);
    if (access.loads) return change_.edits.wrap(node.span, call, "))");
    change_.edits.wrap(node.parent->span, call, ")");
    change_.edits.replace(node.parent->name_span(), "),");
  }

  std::string aligned_type(std::size_t index, const Access& access) {
    if (access.type.form == Type::Form::record || access.alignment >= access.bytes) return access.type.name;
    change_.functions += fmt::format("typedef {} __attribute__((aligned({}))) clwhy_type{};\n",
                                     access.type.name, access.alignment, index);
    return fmt::format("clwhy_type{}", index);
  }

  void reroute(std::size_t index) {
    const Access& access = kernel_.accesses()[index];
    const Redirect redirect = change_.redirects.contains(index) ? change_.redirects.at(index) : Redirect{};
    add_address_function(index, access, redirect);
    if (access.form == Access::Form::vector_call) return reroute_vector_call(index, access);
    if (redirect.word > 0) return reroute_words(index, access, redirect.word);
    const Node& node = *access.node;
    const std::string space = keyword_of(access.target().space());
    const std::string cast =
        fmt::format("({}{} {}*)clwhy_at{}(clwhy, {} + ({} char*)", access.is_volatile() ? "volatile " : "",
                    space, aligned_type(index, access), index, access.lane_offset, space);
    if (access.form == Access::Form::atomic)
      return change_.edits.wrap(access.pointer->outer, cast + "(", "))", 1);
    change_.edits.wrap(node.span, "(*" + cast + "&(", ")))");
    if (access.form == Access::Form::lane) change_.edits.replace({node[0].outer.end, node.span.end}, "");
  }

  void add_first(const Node& user, std::size_t given, const std::string& text) {
    const std::size_t open = text_.find('(', user.name_span().end) + 1;
    if (given > 0) return change_.edits.insert(open, text + ", ");
    change_.edits.replace({open - 1, text_.find(')', open)}, "(" + text);
  }

  void pass_state() {
    kernel_.program().root.each([&](const Node& node) {
      if (!node.declaration || &node == &kernel_.function()) return;
      if (node.kind == Kind::call) add_first(node, node.children.size(), "clwhy");
      if (node.kind == Kind::function)
        add_first(node, std::ranges::count(node.children, Kind::parameter, &Node::kind),
                  "clwhy_state* clwhy");
    });
  }

  void frame_kernel(std::vector<std::size_t> group) {
    const Node& function = kernel_.function();
    const Span body = function.body().span;
    const std::string parameters =
        fmt::format("uint clwhy_keep{}", change_.takes_log ? ", __global uint* clwhy_log" : "");
    if (kernel_.parameter_count() == 0) {
      add_first(function, 0, parameters);
    } else {
      change_.edits.insert(
          text_.rfind(')', text_.find_first_of("_{", function[kernel_.parameter_count() - 1].span.end)),
          ", " + parameters);
    }
    if (!group.empty() && find_word(text_, function.span, "reqd_work_group_size").empty()) {
      group.resize(3, 1);
      change_.edits.insert(function.name_at,
                           fmt::format("__attribute__((reqd_work_group_size({}))) ", fmt::join(group, ", ")));
    }
    change_.edits.replace({body.begin, body.begin + 1}, "{" + (kStart + change_.prologue) + "\n");
    if (change_.epilogue.empty()) return;
    change_.edits.replace({body.end - 1, body.end}, "\nclwhy_done:;" + change_.epilogue + "}");
    function.each([&](const Node& node) {
      if (node.is(Kind::jump, "return"))
        change_.edits.replace({node.span.begin, node.span.begin + node.name.size()}, "goto clwhy_done");
    });
  }

  Change change_;
  const Subject& subject_;
  std::size_t launch_;
  const Kernel& kernel_;
  const std::string& text_;
  Locations bases_;
};

}  // namespace

std::string scaffolded(const Change& change, const Subject& subject, std::size_t launch,
                       const std::vector<std::size_t>& group) {
  return Scaffold(change, subject, launch).source(group);
}

std::string keyword_of(AddressSpace space) {
  return space == AddressSpace::global ? "__global" : space == AddressSpace::local ? "__local" : "__constant";
}

std::string helper_function(const std::string& result, const std::string& name, const std::string& parameters,
                            const std::string& body) {
  return fmt::format("\n__attribute__((always_inline)) {} {}(clwhy_state* clwhy, {}) {{ {} }}\n", result,
                     name, parameters, body);
}

void call_helper(const Node& call, const std::string& name, Edits& edits) {
  edits.replace({call.span.begin, call[0].outer.begin}, name + "(clwhy, ");
}

void on_leaving(const Node& loop, const std::string& expression, const Program& program, Edits& edits) {
  const Node& condition = loop[kLoopCondition];
  const std::string otherwise = fmt::format(" || (({}), 0)", expression);
  if (condition.kind == Kind::nothing) {
    edits.insert(condition.outer.begin, otherwise);
  } else {
    edits.wrap(condition.outer, "(", ")" + otherwise, 3);
  }
  loop.each([&](const Node& node) {
    if (!node.is(Kind::jump, "break")) return;
    const Node* left = node.parent;
    while (left->kind != Kind::loop && left->kind != Kind::switch_statement) left = left->parent;
    if (left == &loop)
      edits.wrap({node.span.begin, program.text.chars.find(';', node.span.begin) + 1},
                 "{ " + expression + "; ", " }");
  });
}

}  // namespace clwhy::why
