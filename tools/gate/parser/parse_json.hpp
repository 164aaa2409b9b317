// How the parser hands its result to the command.
#pragma once

#include "tools/gate/declarations.hpp"
#include "tools/report/json_fields.hpp"

namespace lifeguard::gate {

void fields(auto& field, Parameter& parameter) {
  field("name", parameter.name);
  field("type", parameter.type);
  field("canonical", parameter.canonical);
  field("has_default", parameter.has_default);
  field("is_integer", parameter.is_integer);
  field("is_callable", parameter.is_callable);
  field("is_function", parameter.is_function);
  field("parts", parameter.parts);
  field("enumerators", parameter.enumerators);
}

void fields(auto& field, Declaration& declared) {
  field("kind", declared.kind);
  field("name", declared.name);
  field("scope", declared.scope);
  field("file", declared.file);
  field("comment", declared.comment);
  field("is_public", declared.is_public);
  field("is_definition", declared.is_definition);
  field("is_query", declared.is_query);
  field("result", declared.result);
  field("parameters", declared.parameters);
  field("template_parameters", declared.template_parameters);
  field("members", declared.members);
  field("constructors", declared.constructors);
}

void fields(auto& field, Parse& parse) {
  field("all", parse.all);
  field("enumerators", parse.enumerators);
  field("included", parse.included);
  field("inferred_flags", parse.inferred_flags);
  field("errors", parse.errors);
}

}  // namespace lifeguard::gate
