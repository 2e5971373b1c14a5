// Turns libclang's cursors into Nodes. Kinds go by their names, since their numbers change between versions.
#include <clang-c/Index.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "diagnose/why/source/libclang_library.hpp"
#include "diagnose/why/source/parser.hpp"
#include "support/spelling.hpp"

namespace clwhy::why {
namespace {

constexpr int kDeepestNesting = 2000;

std::string taken(CXString text) {
  const char* chars = LIBCLANG(getCString)(text);
  std::string copy = chars == nullptr ? "" : chars;
  LIBCLANG(disposeString)(text);
  return copy;
}

std::string kind_name(CXCursor cursor) { return taken(LIBCLANG(getCursorKindSpelling)(cursor.kind)); }

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  LIBCLANG(visitChildren)(cursor, collect, &children);
  return children;
}

struct Position {
  CXFile file = nullptr;
  unsigned offset = 0;
};

Position position_of(CXSourceLocation location) {
  Position position;
  LIBCLANG(getFileLocation)(location, &position.file, nullptr, nullptr, &position.offset);
  return position;
}

Position position_of(CXCursor cursor) { return position_of(LIBCLANG(getCursorLocation)(cursor)); }

Span span_of(CXSourceRange range) {
  const std::size_t begin = position_of(LIBCLANG(getRangeStart)(range)).offset;
  return {begin, std::max<std::size_t>(begin, position_of(LIBCLANG(getRangeEnd)(range)).offset)};
}

Span span_of(CXCursor cursor) { return span_of(LIBCLANG(getCursorExtent)(cursor)); }

std::string without_qualifiers(const std::string& spelling) {
  Edits edits;
  for (const char* word :
       {"const", "volatile", "__global", "__local", "__constant", "__private", "__generic"}) {
    for (const Span found : find_word(spelling, {0, spelling.size()}, word))
      edits.replace({found.begin, std::min(found.end + 1, spelling.size())}, "");
  }
  return edits.applied_to(spelling);
}

Type type_of(CXType written) {
  static const std::map<CXTypeKind, std::string> scalars{
      {CXType_Bool, "bool"},   {CXType_Char_S, "char"},   {CXType_SChar, "char"}, {CXType_UChar, "uchar"},
      {CXType_Short, "short"}, {CXType_UShort, "ushort"}, {CXType_Int, "int"},    {CXType_UInt, "uint"},
      {CXType_Long, "long"},   {CXType_ULong, "ulong"},   {CXType_Enum, "int"},   {CXType_Half, "half"},
      {CXType_Float, "float"}, {CXType_Double, "double"}};
  const CXType type = LIBCLANG(getCanonicalType)(written);
  Type made;
  if (scalars.contains(type.kind)) {
    const bool is_real = type.kind == CXType_Half || type.kind == CXType_Float || type.kind == CXType_Double;
    made = {is_real ? Type::Form::real : Type::Form::integer, scalars.at(type.kind)};
  } else if (type.kind == CXType_Pointer) {
    made = {.form = Type::Form::pointer, .inner = {type_of(LIBCLANG(getPointeeType)(type))}};
  } else if (type.kind == CXType_Record) {
    made = {Type::Form::record, without_qualifiers(taken(LIBCLANG(getTypeSpelling)(written)))};
  } else if (type.kind == CXType_ExtVector || type.kind == CXType_ConstantArray ||
             type.kind == CXType_IncompleteArray) {
    const bool is_vector = type.kind == CXType_ExtVector;
    const Type element = type_of(LIBCLANG(getElementType)(type));
    const auto count = static_cast<std::size_t>(std::max(LIBCLANG(getNumElements)(type), 0LL));
    made = {.form = is_vector ? element.form : Type::Form::array,
            .name = is_vector ? element.name + std::to_string(count) : "",
            .lanes = count,
            .inner = {element}};
  } else {
    return made;
  }
  made.bytes = std::max(LIBCLANG(Type_getSizeOf)(type), 0LL);
  made.alignment = std::max(LIBCLANG(Type_getAlignOf)(written), 0LL);  // a typedef can lower it
  made.is_volatile = LIBCLANG(isVolatileQualifiedType)(type) != 0;
  const std::string spelling = taken(LIBCLANG(getTypeSpelling)(type));
  const auto says = [&](const char* word) {
    return spelling.find(word, spelling.rfind('*') + 1) != std::string::npos;
  };
  if (says("__global")) made.space = AddressSpace::global;
  if (says("__local")) made.space = AddressSpace::local;
  if (says("__constant")) made.space = AddressSpace::constant;
  if (made.form == Type::Form::array && made.space != AddressSpace::in_private)
    made.inner[0].space = made.space;
  return made;
}

std::optional<double> value_of(CXCursor cursor) {
  CXEvalResult result = LIBCLANG(Cursor_Evaluate)(cursor);
  if (result == nullptr) return std::nullopt;
  std::optional<double> value;
  if (LIBCLANG(EvalResult_getKind)(result) == CXEval_Int) value = LIBCLANG(EvalResult_getAsLongLong)(result);
  if (LIBCLANG(EvalResult_getKind)(result) == CXEval_Float) value = LIBCLANG(EvalResult_getAsDouble)(result);
  LIBCLANG(EvalResult_dispose)(result);
  return value;
}

class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, CXFile file) : text_(text), file_(file) {}

  [[nodiscard]] bool is_in_text(CXCursor cursor) const {
    return LIBCLANG(File_isEqual)(position_of(cursor).file, file_) != 0;
  }

  [[nodiscard]] Node build(CXCursor cursor, int depth = 0) const {
    if (depth > kDeepestNesting)
      throw Failure(fmt::format("it nests deeper than {} levels", kDeepestNesting));
    const std::string kind = kind_name(cursor);
    Node node{.kind = kind_of(kind), .span = span_of(cursor), .outer = span_of(cursor)};
    node.name_at = position_of(cursor).offset;
    const bool is_expression = LIBCLANG(isExpression)(cursor.kind) != 0;
    if (is_expression || node.kind == Kind::variable || node.kind == Kind::parameter)
      node.type = type_of(LIBCLANG(getCursorType)(cursor));
    const bool is_number = node.type.form == Type::Form::integer || node.type.form == Type::Form::real;
    if (is_expression && is_number && !node.type.is_vector()) node.value = value_of(cursor);
    for (const CXCursor child : children_of(cursor)) {
      const bool is_remark = LIBCLANG(isReference)(child.kind) != 0 || LIBCLANG(isAttribute)(child.kind) != 0;
      if (!is_remark && node.kind != Kind::unevaluated) node.children.push_back(build(child, depth + 1));
    }
    if (!node.children.empty()) node.outer.end = node.span.end = true_end(node);
    if ((kind == "ParenExpr" || kind == "UnexposedExpr") && node.children.size() == 1)
      return unwrapped(node, kind);
    if (node.kind == Kind::other && kind.ends_with("Stmt") && node.children.size() == 1 &&
        node[0].kind == Kind::loop && kind != "LabelStmt" && kind != "DefaultStmt") {
      node.children[0].outer = node.span;  // with its pragma
      return std::move(node.children[0]);
    }
    name(node, cursor);
    if (node.kind == Kind::loop) give_four_parts(node);
    return node;
  }

 private:
  static Kind kind_of(const std::string& name) {
    static const std::map<std::string, Kind> kinds{{"FunctionDecl", Kind::function},
                                                   {"ParmDecl", Kind::parameter},
                                                   {"VarDecl", Kind::variable},
                                                   {"DeclStmt", Kind::declaration},
                                                   {"CompoundStmt", Kind::block},
                                                   {"IfStmt", Kind::if_statement},
                                                   {"SwitchStmt", Kind::switch_statement},
                                                   {"ForStmt", Kind::loop},
                                                   {"WhileStmt", Kind::loop},
                                                   {"DoStmt", Kind::loop},
                                                   {"ReturnStmt", Kind::jump},
                                                   {"BreakStmt", Kind::jump},
                                                   {"ContinueStmt", Kind::jump},
                                                   {"GotoStmt", Kind::jump},
                                                   {"GCCAsmStmt", Kind::assembly},
                                                   {"DeclRefExpr", Kind::reference},
                                                   {"IntegerLiteral", Kind::literal},
                                                   {"FloatingLiteral", Kind::literal},
                                                   {"CallExpr", Kind::call},
                                                   {"ArraySubscriptExpr", Kind::subscript},
                                                   {"MemberRefExpr", Kind::member},
                                                   {"UnaryOperator", Kind::unary},
                                                   {"BinaryOperator", Kind::binary},
                                                   {"CompoundAssignOperator", Kind::assignment},
                                                   {"ConditionalOperator", Kind::conditional},
                                                   {"CStyleCastExpr", Kind::cast},
                                                   {"UnaryExpr", Kind::unevaluated}};
    return kinds.contains(name) ? kinds.at(name) : Kind::other;
  }

  [[nodiscard]] std::string between(std::size_t begin, std::size_t end) const {
    std::string text = begin < end ? Span{begin, end}.of(text_) : "";
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0 || letter == '\\'; });
    return text;
  }

  // libclang ends (float4)(x), and all that ends in it, ahead of the last parenthesis.
  [[nodiscard]] std::size_t true_end(const Node& node) const {
    std::size_t end = std::max(node.span.end, node.children.back().outer.end);
    if (node.kind != Kind::cast || !node.type.is_vector()) return end;
    const std::string own = between(node.span.begin, end);
    for (auto open = std::ranges::count(own, '(') - std::ranges::count(own, ')'); open > 0; --open) {
      const std::size_t next = text_.find_first_not_of(" \t\r\n", end);
      if (next < text_.size() && text_[next] == ')') end = next + 1;
    }
    return end;
  }

  // libclang has no kind for a vector's lanes, nor for an implicit conversion.
  [[nodiscard]] Node unwrapped(Node& node, const std::string& kind) const {
    Node& inner = node.children.front();
    const std::string tail = between(inner.outer.end, node.span.end);
    if (kind == "UnexposedExpr" && (tail.starts_with('.') || tail.starts_with("->"))) {
      node.kind = Kind::swizzle;
      node.name = tail;
      return std::move(node);
    }
    if (node.span != inner.outer && kind != "ParenExpr") return std::move(node);
    inner.outer = node.span;
    if (!inner.value) inner.value = node.value;
    return std::move(inner);
  }

  void name(Node& node, CXCursor cursor) const {
    const std::vector<Node>& parts = node.children;
    if (node.kind == Kind::unary && parts.size() == 1) {
      node.name = between(node.span.begin, parts[0].outer.begin) + between(parts[0].outer.end, node.span.end);
    } else if ((node.kind == Kind::binary || node.kind == Kind::assignment) && parts.size() == 2) {
      node.name = between(parts[0].outer.end, parts[1].outer.begin);
      node.name_at = text_.find(node.name, parts[0].outer.end);
      if (node.name == "=") node.kind = Kind::assignment;
    } else if (node.kind == Kind::literal) {
      node.name = node.span.of(text_);
    } else if (node.kind == Kind::loop || node.kind == Kind::jump) {
      const auto rest = text_.substr(node.span.begin);
      node.name.assign(rest.begin(), std::ranges::find_if_not(rest, is_word_letter));
    } else {
      node.name = taken(LIBCLANG(getCursorSpelling)(cursor));
    }
    if (node.kind == Kind::call && !parts.empty()) {
      node.name_at = parts[0].span.begin;
      node.children.erase(node.children.begin());
    }
    if (node.kind != Kind::reference && node.kind != Kind::call && node.kind != Kind::function) return;
    // Built-ins are declared where they are first used, and have no definition.
    const CXCursor definition = LIBCLANG(getCursorDefinition)(LIBCLANG(getCursorReferenced)(cursor));
    if (is_in_text(definition)) node.declaration = position_of(definition).offset;
  }

  void give_four_parts(Node& loop) const {
    std::vector<Node> given = std::exchange(loop.children, std::vector<Node>(4, Node{Kind::nothing}));
    if (loop.name == "do") std::ranges::reverse(given);
    loop.children.back() = std::move(given.back());
    given.pop_back();
    if (loop.name != "for") {
      loop.children[kLoopCondition] = std::move(given.at(0));
      return;
    }
    const std::size_t first = text_.find(';', loop.span.begin);
    const std::size_t second = text_.find(';', first + 1);
    loop.children[kLoopCondition].outer = {second, second};
    for (Node& part : given)
      loop.children[part.span.begin < first    ? kLoopStart
                    : part.span.begin < second ? kLoopCondition
                                               : kLoopStep] = std::move(part);
  }

  std::string_view text_;
  CXFile file_;
};

std::vector<std::string> errors_of(CXTranslationUnit unit, CXDiagnosticSeverity least) {
  std::vector<std::string> errors;
  for (unsigned index = 0; index < LIBCLANG(getNumDiagnostics)(unit); ++index) {
    CXDiagnostic diagnostic = LIBCLANG(getDiagnostic)(unit, index);
    if (LIBCLANG(getDiagnosticSeverity)(diagnostic) >= least)
      errors.push_back(taken(LIBCLANG(getDiagnosticSpelling)(diagnostic)));
    LIBCLANG(disposeDiagnostic)(diagnostic);
  }
  return errors;
}

Parsed read_unit(CXTranslationUnit unit, const ParseRequest& request) {
  CXFile main_file = LIBCLANG(getFile)(unit, request.file.c_str());
  const TreeBuilder builder(request.files.at(request.file), main_file);
  const auto path_of = [](CXFile file) { return taken(LIBCLANG(getFileName)(file)); };
  Parsed parsed{.errors = errors_of(unit, request.wants_tree ? CXDiagnostic_Error : CXDiagnostic_Fatal)};
  CXSourceRangeList* skipped = LIBCLANG(getSkippedRanges)(unit, main_file);
  for (const CXSourceRange range : std::span(skipped->ranges, skipped->count))
    parsed.skipped.push_back(span_of(range));
  LIBCLANG(disposeSourceRangeList)(skipped);
  for (const CXCursor cursor : children_of(LIBCLANG(getTranslationUnitCursor)(unit))) {
    const std::string kind = kind_name(cursor);
    if (kind == "inclusion directive") {
      parsed.inclusions.push_back(
          {path_of(position_of(cursor).file), span_of(cursor), path_of(LIBCLANG(getIncludedFile)(cursor))});
    } else if (request.wants_tree && builder.is_in_text(cursor) &&
               (kind == "FunctionDecl" || kind == "VarDecl")) {
      parsed.root.children.push_back(builder.build(cursor));
    }
  }
  return parsed;
}

}  // namespace

Parsed parse_with_libclang(const ParseRequest& request) {
  std::filesystem::current_path(request.folder);
  const std::string headers = libclang_headers();
  std::vector<const char*> options{"-xcl",
                                   "--target=spir64",
                                   "-cl-std=CL1.2",
                                   "-w",
                                   "-ferror-limit=0",
                                   "-fno-spell-checking",
                                   "-fgnu-keywords",
                                   "-I."};
  if (!headers.empty()) options.insert(options.end(), {"-isystem", headers.c_str()});
  for (const std::string& option : request.options) options.push_back(option.c_str());
  std::vector<CXUnsavedFile> files;
  files.reserve(request.files.size());
  for (const auto& [path, text] : request.files) files.push_back({path.c_str(), text.data(), text.size()});

  static CXIndex index = LIBCLANG(createIndex)(0, 0);
  CXTranslationUnit unit =
      LIBCLANG(parseTranslationUnit)(index, request.file.c_str(), options.data(),
                                     static_cast<int>(options.size()), files.data(), files.size(),
                                     CXTranslationUnit_DetailedPreprocessingRecord |
                                         (request.wants_tree ? 0 : CXTranslationUnit_SkipFunctionBodies));
  if (unit == nullptr) throw Failure("libclang does not take its options");
  const std::shared_ptr<void> owner(unit, LIBCLANG(disposeTranslationUnit));
  return read_unit(unit, request);
}

}  // namespace clwhy::why
