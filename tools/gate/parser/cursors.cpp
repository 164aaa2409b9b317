#include "tools/gate/parser/cursors.hpp"

#include <algorithm>
#include <filesystem>

namespace lifeguard::gate {
namespace {

constexpr int deepest_inheritance = 8;

std::string name_of(CXCursor cursor) { return text_of(clang_getCursorSpelling(cursor)); }

bool is_class(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
         cursor.kind == CXCursor_ClassTemplate ||
         cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool is_alias(CXCursor cursor) {
  return cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl ||
         cursor.kind == CXCursor_TypeAliasTemplateDecl;
}

bool is_public(CXCursor member) { return clang_getCXXAccessSpecifier(member) == CX_CXXPublic; }

std::vector<std::string> tokens_in(CXTranslationUnit unit, CXSourceRange range) {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit, range, &tokens, &count);
  std::vector<std::string> texts(count);
  std::transform(tokens, tokens + count, texts.begin(),
                 [unit](CXToken token) { return text_of(clang_getTokenSpelling(unit, token)); });
  clang_disposeTokens(unit, tokens, count);
  return texts;
}

// libclang has no query for a default argument, nor for a pack.
bool is_optional(CXCursor parameter) {
  return std::ranges::any_of(
      tokens_in(clang_Cursor_getTranslationUnit(parameter), clang_getCursorExtent(parameter)),
      [](const std::string& token) { return token == "=" || token == "..."; });
}

// The definition that lists a class's members: for an instance of a template, the template's.
CXCursor definition_behind(CXCursor cursor, int depth = 0) {
  if (is_class(cursor)) {
    const CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
    const CXCursor definition = clang_getCursorDefinition(cursor);
    const bool lists_members = std::ranges::any_of(children_of(definition), [](CXCursor child) {
      return clang_isDeclaration(child.kind) != 0;
    });
    if (lists_members || clang_Cursor_isNull(pattern) != 0) return definition;
    return clang_getCursorDefinition(pattern);
  }
  if (depth == deepest_inheritance || clang_isInvalid(cursor.kind) != 0)
    return clang_getNullCursor();
  const CXCursor declared =
      clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(cursor)));
  if (is_class(declared)) return definition_behind(declared, depth + 1);
  // The type depends on a template's parameter.
  for (const CXCursor child : children_of(cursor)) {
    if (child.kind == CXCursor_TypeAliasDecl) return definition_behind(child, depth + 1);
    if (child.kind == CXCursor_TemplateRef) {
      return definition_behind(clang_getCursorReferenced(child), depth + 1);
    }
  }
  return clang_getNullCursor();
}

Parameter described(CXType written, bool with_parts = true);

// Nothing, unless the fields can be set by name in braces.
std::vector<Parameter> fields_of_plain_struct(const std::vector<CXCursor>& members) {
  std::vector<Parameter> found;
  for (const CXCursor member : members) {
    if (member.kind == CXCursor_Constructor || member.kind == CXCursor_CXXBaseSpecifier) return {};
    if (member.kind != CXCursor_FieldDecl) continue;
    if (!is_public(member) && clang_getCursorLanguage(member) != CXLanguage_C) return {};
    found.push_back(described(clang_getCursorType(member), false));
    found.back().name = name_of(member);
  }
  return found;
}

Parameter described(CXType written, bool with_parts) {
  const CXType type =
      clang_getUnqualifiedType(clang_getCanonicalType(clang_getNonReferenceType(written)));
  Parameter parameter{.type = text_of(clang_getTypeSpelling(written)),
                      .canonical = text_of(clang_getTypeSpelling(type))};
  parameter.is_integer = type.kind >= CXType_UShort && type.kind <= CXType_Int128 &&
                         type.kind != CXType_Char_S && type.kind != CXType_WChar;
  parameter.is_integer =
      parameter.is_integer || type.kind == CXType_UChar ||
      parameter.type.ends_with("size_type");  // Even if it depends on a template's parameter.
  const CXType target = type.kind == CXType_Pointer ? clang_getPointeeType(type) : type;
  parameter.is_function =
      target.kind == CXType_FunctionProto || target.kind == CXType_FunctionNoProto;
  parameter.is_callable = parameter.is_function;
  if (type.kind == CXType_Enum) {
    for (const CXCursor value : children_of(clang_getTypeDeclaration(type))) {
      if (value.kind == CXCursor_EnumConstantDecl) parameter.enumerators.push_back(name_of(value));
    }
  }
  if (!with_parts) return parameter;
  for (int index = 0; parameter.is_function && index < clang_getNumArgTypes(target); ++index) {
    parameter.parts.push_back(described(clang_getArgType(target, index), false));
  }
  if (type.kind != CXType_Record) return parameter;
  const CXCursor declared = clang_getTypeDeclaration(type);
  const std::vector<CXCursor> members = children_of(definition_behind(declared));
  parameter.is_callable = std::ranges::count(members, "operator()", name_of) != 0 ||
                          name_of(declared) == "function" || name_of(declared) == "packaged_task";
  parameter.parts = fields_of_plain_struct(members);
  return parameter;
}

bool is_template_parameter(CXCursor cursor) {
  return cursor.kind == CXCursor_TemplateTypeParameter ||
         cursor.kind == CXCursor_NonTypeTemplateParameter ||
         cursor.kind == CXCursor_TemplateTemplateParameter;
}

Parameter parameter_at(CXCursor cursor) {
  Parameter parameter;
  if (cursor.kind == CXCursor_TemplateTemplateParameter) parameter.type = "template";
  if (cursor.kind == CXCursor_ParmDecl || cursor.kind == CXCursor_NonTypeTemplateParameter) {
    parameter = described(clang_getCursorType(cursor));
  }
  parameter.name = name_of(cursor);
  parameter.has_default = is_optional(cursor);
  return parameter;
}

// Whether the parameter's type is one that the function deduces.
bool is_deduced(CXCursor parameter, CXCursor function) {
  if (function.kind != CXCursor_FunctionTemplate) return false;
  const std::vector<CXCursor> siblings = children_of(function);
  const std::string type = text_of(clang_getTypeSpelling(
      clang_getUnqualifiedType(clang_getNonReferenceType(clang_getCursorType(parameter)))));
  return type.ends_with("auto") || std::ranges::any_of(siblings, [&](CXCursor sibling) {
           return sibling.kind == CXCursor_TemplateTypeParameter && name_of(sibling) == type;
         });
}

// The parser skips bodies, and then counts none as a definition. Its extent ends before the brace.
bool has_body(CXCursor function) {
  CXTranslationUnit unit = clang_Cursor_getTranslationUnit(function);
  CXFile file = nullptr;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(function)), &file, nullptr,
                             nullptr, &offset);
  std::size_t size = 0;
  if (file == nullptr || clang_getFileContents(unit, file, &size) == nullptr) return false;
  constexpr std::size_t farthest_brace = 1000;
  const CXSourceRange after = clang_getRange(
      clang_getLocationForOffset(unit, file, offset),
      clang_getLocationForOffset(unit, file, std::min(size, offset + farthest_brace)));
  const std::vector<std::string> tokens = tokens_in(unit, after);
  return std::ranges::find(tokens, "{") < std::ranges::find(tokens, ";");
}

Declaration function_at(CXCursor cursor) {
  Declaration function{
      .kind = Declaration::Kind::function,
      .name = name_of(cursor),
      .comment = text_of(clang_Cursor_getRawCommentText(cursor)),
      .is_public = clang_getCursorLinkage(cursor) != CXLinkage_Internal,
      .is_definition = has_body(cursor),
      .is_query = clang_CXXMethod_isConst(cursor) != 0 || clang_CXXMethod_isStatic(cursor) != 0,
      .result = described(clang_getCursorResultType(cursor), false)};
  for (const CXCursor child : children_of(cursor)) {
    if (child.kind != CXCursor_ParmDecl) continue;
    function.parameters.push_back(parameter_at(child));
    if (is_deduced(child, cursor)) function.parameters.back().is_callable = true;
  }
  return function;
}

void gather_members(CXCursor definition, int depth, Declaration& type) {
  const bool has_constructors = !type.constructors.empty();
  const std::vector<CXCursor> children = children_of(definition);
  for (const CXCursor member : children) {
    if (!is_public(member)) continue;
    const CXCursorKind kind = member.kind == CXCursor_FunctionTemplate
                                  ? clang_getTemplateCursorKind(member)
                                  : member.kind;
    if (kind == CXCursor_CXXMethod) type.members.push_back(function_at(member));
    if (kind == CXCursor_Constructor && !has_constructors) {
      type.constructors.push_back(function_at(member));
    }
    // It makes a base's protected function public.
    if (kind == CXCursor_UsingDeclaration) {
      type.members.push_back({.kind = Declaration::Kind::function, .name = name_of(member)});
    }
  }
  for (const CXCursor base : children) {
    if (base.kind == CXCursor_CXXBaseSpecifier && depth < deepest_inheritance) {
      gather_members(definition_behind(base), depth + 1, type);
    }
  }
}

Declaration type_at(CXCursor cursor) {
  Declaration type{.kind = is_alias(cursor) ? Declaration::Kind::alias : Declaration::Kind::type,
                   .name = name_of(cursor),
                   .comment = text_of(clang_Cursor_getRawCommentText(cursor))};
  for (const CXCursor child : children_of(cursor)) {
    if (is_template_parameter(child)) type.template_parameters.push_back(parameter_at(child));
  }
  if (type.template_parameters.empty()) type.result = described(clang_getCursorType(cursor), false);
  gather_members(definition_behind(cursor), 0, type);
  return type;
}

void collect(CXCursor parent, const std::string& scope,
             const std::function<bool(CXCursor)>& is_wanted, std::vector<Declaration>& found) {
  for (const CXCursor cursor : children_of(parent)) {
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
        cursor.kind == CXCursor_UnexposedDecl) {
      const bool is_named = cursor.kind == CXCursor_Namespace && !name_of(cursor).empty() &&
                            clang_Cursor_isInlineNamespace(cursor) == 0;
      collect(cursor, is_named ? (scope.empty() ? "" : scope + "::") + name_of(cursor) : scope,
              is_wanted, found);
      continue;
    }
    const bool is_function = cursor.kind == CXCursor_FunctionDecl;
    const bool is_type =
        is_alias(cursor) || (is_class(cursor) && clang_isCursorDefinition(cursor) != 0 &&
                             clang_Cursor_isAnonymous(cursor) == 0 &&
                             clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) != 0 &&
                             !is_class(clang_getCursorSemanticParent(cursor)));
    if (!(is_function || is_type) || !is_wanted(cursor)) continue;
    found.push_back(is_function ? function_at(cursor) : type_at(cursor));
    found.back().scope = scope;
    found.back().file = file_of(cursor);
  }
}

}  // namespace

std::string text_of(CXString string) {
  const char* characters = clang_getCString(string);
  std::string text = characters != nullptr ? characters : "";
  clang_disposeString(string);
  return text;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  if (clang_Cursor_isNull(cursor) != 0) return children;
  const auto add = [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, add, &children);
  return children;
}

std::string path_of(CXFile file) {
  std::error_code missing;
  return std::filesystem::canonical(text_of(clang_getFileName(file)), missing);
}

std::string file_of(CXCursor cursor) {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return path_of(file);
}

std::vector<Declaration> enumerators_under(CXCursor root,
                                           const std::function<bool(CXCursor)>& is_wanted) {
  std::vector<Declaration> found;
  for (const CXCursor cursor : children_of(root)) {
    if (cursor.kind == CXCursor_EnumConstantDecl)
      found.push_back({.name = name_of(cursor), .file = file_of(cursor)});
    const bool may_hold_some =
        cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_LinkageSpec;
    if (may_hold_some && is_wanted(cursor))
      std::ranges::copy(enumerators_under(cursor, is_wanted), std::back_inserter(found));
  }
  return found;
}

std::vector<Declaration> declarations_under(CXCursor root,
                                            const std::function<bool(CXCursor)>& is_wanted) {
  std::vector<Declaration> found;
  collect(root, "", is_wanted, found);
  return found;
}

}  // namespace lifeguard::gate
