#include "tools/gate/pool_build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/gate/adapter_draft.hpp"
#include "tools/gate/other_uses.hpp"
#include "tools/gate/subject_source.hpp"
#include "tools/support/errors.hpp"

namespace lifeguard::gate {
namespace {

std::filesystem::path pool_contract_source(bool in_c) {
  std::vector<std::string> files{"contract/client.cpp", "contract/lifecycle.cpp",
                                 "contract/main.cpp"};
  if (in_c) files.emplace_back("contract/c_subject.cpp");
  return contract_source(files);
}

BuiltPool build_class(const PoolCheck& check, const Declarations& declarations,
                      const PoolType& pool) {
  const Paths includes = files_to_include(declarations, pool.declaration);
  std::vector<contract::OtherUse> others;
  if (check.compiles_tours() && pool.declaration != nullptr)
    others = other_uses_of(*pool.declaration);
  std::string first_error;
  for (const bool passes_worker : {false, true}) {
    std::filesystem::path subject;
    try {
      return {.executable = compile_what_fits(
                  subject_source(pool, includes, passes_worker, others),
                  [&](const std::filesystem::path& source) {
                    subject = source;
                    return compile_with(check, declarations, {source, pool_contract_source(false)},
                                        includes);
                  }),
              .name = pool.spelling,
              .includes = includes,
              .other_uses = others,
              .has_adapter = pool.spelling == "Adapter",
              .size_is_fixed = pool.size_is_fixed,
              .declaration = pool.declaration != nullptr ? *pool.declaration : Declaration()};
    } catch (const support::CompileError&) {
      const std::string error = error_in_use(check, declarations, subject, includes);
      if (error.empty()) throw;
      if (first_error.empty()) first_error = error;
    }
  }
  fits_no_shape(
      fmt::format("{} does not compile when it is given a task:\n{}", pool.spelling, first_error));
}

[[noreturn]] void found_no_pool(const Declarations& declarations) {
  const std::vector<std::string> types = type_names(declarations);
  fits_no_shape(
      fmt::format("no pool was found in these files{}{}. If one is there, name its class with "
                  "--pool. To check a "
                  "queue, name it with --queue.",
                  types.empty() ? "" : ", which define ", fmt::join(types, ", ")));
}

BuiltPool build_c_pool(const PoolCheck& check, const Declarations& declarations) {
  const std::optional<CInterface> pool = find_c_interface(declarations);
  if (!pool) found_no_pool(declarations);
  if (!pool->doubts.empty()) {
    fits_no_shape(fmt::format("{} seems to submit a task, but Lifeguard cannot tell {}.",
                              pool->submit.substr(0, pool->submit.find('(')) + "()",
                              fmt::join(pool->doubts, ", or ")));
  }
  const COtherUses others =
      check.compiles_tours()
          ? other_uses_of(without_helpers(pool->others, declarations), pool->handle)
          : COtherUses();
  const auto adapter = generated_file(
      "/* lifeguard: show the caller */\n" + c_adapter_text(*pool, pool->file) + others.definition,
      needs_cpp(declarations) ? ".cpp" : ".c");
  return {.executable = compile_with(check, declarations, {adapter, pool_contract_source(true)},
                                     {pool->file}),
          .name = std::filesystem::path(pool->file).filename(),
          .includes = {pool->file},
          .other_uses = others.uses,
          .has_adapter = true,
          .c_interface = pool,
          .declaration = {.members = declarations.all}};
}

BuiltPool build_given(const PoolCheck& check, const Declarations& declarations) {
  const auto adapter = std::ranges::find_if(declarations.all, [](const Declaration& declared) {
    return declared.name == "lifeguard_pool_create" && declared.is_definition;
  });
  if (adapter != declarations.all.end()) {
    return {.executable = compile_with(check, declarations, {pool_contract_source(true)}, {}),
            .name = std::filesystem::path(adapter->file).filename(),
            .includes = {adapter->file},
            .has_adapter = true};
  }
  if (std::ranges::all_of(declarations.given, is_c_source))
    return build_c_pool(check, declarations);
  const std::optional<PoolType> pool = find_pool_type(declarations, check.pool, check.workers);
  const bool is_c_struct = pool && pool->declaration != nullptr &&
                           pool->declaration->members.empty() && find_c_interface(declarations);
  if (!pool || is_c_struct) return build_c_pool(check, declarations);
  return build_class(check, declarations, *pool);
}

}  // namespace

BuiltPool build_pool(const PoolCheck& check) {
  BuiltPool pool;
  build_with_sources_beside(check, [&](const PoolCheck& wider, const Declarations& declarations) {
    pool = build_given(wider, declarations);
    pool.inferred_flags = declarations.inferred_flags;
    constexpr int largest_filled = 16'384;
    pool.hints = hints_in(declarations, check, largest_filled);
  });
  return pool;
}

Paths pool_contract_sources(const Paths& files) {
  Paths sources;
  if (!std::ranges::all_of(files, is_c_source)) sources.push_back(pool_contract_source(false));
  if (std::ranges::none_of(files, is_only_cpp)) sources.push_back(pool_contract_source(true));
  return sources;
}

void fits_no_shape(const std::string& cause) {
  throw support::CompileError(
      cause + "\nA short adapter fits any pool: `lifeguard init` with the same files writes one.");
}

}  // namespace lifeguard::gate
