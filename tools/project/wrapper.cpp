#include "tools/project/wrapper.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

#include "checker/launch/cache.hpp"
#include "checker/launch/frameworks.hpp"
#include "checker/launch/libcxx.hpp"
#include "checker/launch/toolchain.hpp"
#include "tools/project/link_inputs.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::project {
namespace {

using checker::extend;
using Argument = CompilerCommand::Argument;

class Wrapper {
 public:
  Wrapper(CompilerCommand command, bool is_cpp)
      : command_(std::move(command)),
        is_cpp_(is_cpp),
        compiler_(checker::compiler_for(is_cpp ? checker::FileKind::cpp : checker::FileKind::c,
                                        checker::Instrumentation::checker)) {}

  int run() {
    const bool links = command_.goal == CompilerCommand::Goal::link;
    if (command_.goal == CompilerCommand::Goal::query) return answer_query();
    int objects = 0;
    for (Argument& source : command_.arguments) {
      if (source.role != Argument::Role::source) continue;
      const std::string object =
          links ? (scratch_.path() / fmt::format("{}.o", ++objects)).string() : command_.output;
      if (const int status = compile(source, object); status != 0) return status;
      source = {Argument::Role::link_input, {object}, ""};
    }
    if (!links) return 0;
    // Many projects ask for OpenMP and never use it.
    std::erase_if(command_.arguments,
                  [](const Argument& each) { return each.words[0] == "-fopenmp"; });
    if (command_.output.empty()) command_.output = "a.out";
    return command_.has("-shared") || command_.has("-r") ? link_library() : link_program();
  }

 private:
  // Flags that only gcc knows are dropped as clang names them.
  int run_clang(Words words) const {
    static const RE2 unknown("error: (?:unknown argument:?|unsupported option) '([^']+)'");
    words.insert(words.begin(), compiler_.words.begin(), compiler_.words.end());
    for (;;) {
      const support::Completion done = support::run_process({.arguments = words});
      std::size_t dropped = 0;
      re2::StringPiece errors(done.errors);
      for (std::string flag; done.exit_code != 0 && RE2::FindAndConsume(&errors, unknown, &flag);)
        dropped += std::erase(words, flag);
      if (dropped != 0) continue;
      std::fwrite(done.output.data(), 1, done.output.size(), stdout);
      if (done.exit_code != 0 && RE2::PartialMatch(done.errors, "__kmpc_|'omp.h' file not found"))
        std::fputs("error: the program uses OpenMP, which Lifeguard does not model\n", stderr);
      std::fwrite(done.errors.data(), 1, done.errors.size(), stderr);
      return done.exit_code;
    }
  }

  Words compile_options() const {
    Words words = checker::default_compile_flags(checker::Instrumentation::checker);
    extend(words, command_.options());
    extend(words, wrapper_compile_flags(compiler_.is_for_x86_64));
    return words;
  }

  // The compiler gets no standard input, and perhaps runs twice.
  std::string file_of(const Argument& source) const {
    if (source.words[0] != "-") return source.words[0];
    const std::filesystem::path copy = scratch_.path() / "input";
    support::write_file(copy, support::read_file("/dev/stdin"));
    return copy;
  }

  int answer_query() const {
    Words inputs;
    for (const Argument& each : command_.arguments) {
      if (each.role == Argument::Role::source) extend(inputs, {"-x", each.language, file_of(each)});
      if (each.role == Argument::Role::link_input) extend(inputs, {"-x", "none", each.words[0]});
    }
    Words words = inputs.empty() ? command_.options() : compile_options();
    extend(words, inputs);
    if (!command_.output.empty()) extend(words, {"-o", command_.output});
    return run_clang(words);
  }

  int compile(const Argument& source, const std::string& object) const {
    const std::string file = file_of(source);
    Words words = source.language.starts_with("assembler") ? command_.options() : compile_options();
    if (source.language == "c++" && command_.asks_for_libcxx) {
      Words whole = compiler_.words;
      extend(whole, words);
      extend(words, checker::libcxx_marks(whole, file));
    }
    if (source.language == "c++") extend(words, checker::listener_flags(file, scratch_.path()));
    extend(words, {"-Qunused-arguments", "-c", "-x", source.language, file});
    if (!object.empty()) extend(words, {"-o", object});
    return run_clang(words);
  }

  // Outside a search the program runs on the stand-in. LD_LIBRARY_PATH brings in the runtime.
  static Words runtime_flags() {
    const std::filesystem::path folder = checker::library_directory() / "native";
    return {"-Qunused-arguments",
            "-pthread",
            "-Wl,--push-state,--no-as-needed",
            folder / "liblifeguard_runtime.so",
            "-Wl,--pop-state",
            "-Xlinker",
            "-rpath=" + folder.string()};
  }

  Words closing_flags() const {
    return {"-Wl,--no-gc-sections,--enable-new-dtags,-z,now,-Bdynamic,--as-needed", "-lm",
            "-latomic", "-o", command_.output};
  }

  int link_library() const {
    const bool is_shared = command_.has("-shared");
    Words words = is_shared ? runtime_flags() : Words();
    for (const Argument& each : command_.arguments) {
      const bool is_input = each.role == Argument::Role::link_input;
      extend(words, is_input ? Words{resolve_input(command_, each.words[0])} : each.words);
    }
    extend(words, is_shared ? closing_flags() : Words{"-o", command_.output});
    const int status = run_clang(words);
    if (status == 0 && is_shared) make_foldable(command_, is_cpp_);
    return status;
  }

  // Only now is it known what is prebuilt. The first object's word on that holds for the program.
  std::string object_naming(const Words& prebuilt) const {
    checker::BuildStep step{.command = {.arguments = compiler_.words}, .tool = compiler_.identity};
    extend(step.command.arguments, checker::checker_flags(prebuilt, compiler_.is_for_x86_64));
    extend(step.command.arguments, {"-c", "-x", "c", "/dev/null"});
    return checker::build_cached(step);
  }

  int link_program() const {
    for (const std::string& option : command_.options()) {
      if (option.starts_with(list_inputs_option))
        return list_inputs(option.substr(list_inputs_option.size()));
    }
    const ProgramInputs inputs(command_, scratch_.path());
    Words words = runtime_flags();
    words.push_back(object_naming(inputs.prebuilt()));
    extend(words, inputs.words());
    // <lifeguard/checker.h> declares weak functions, which only the real runtime has.
    extend(words, {"-no-pie", "-Wl,-z,dynamic-undefined-weak"});
    extend(words, closing_flags());
    return run_clang(words);
  }

  // Leaves out the program's own objects, which come first.
  int list_inputs(const std::filesystem::path& file) const {
    CompilerCommand libraries = command_;
    const auto own =
        std::ranges::find(libraries.arguments, Argument::Role::link_input, &Argument::role);
    libraries.arguments.erase(own);
    const ProgramInputs inputs(libraries, file.parent_path());
    std::string text;
    for (const std::string& word : inputs.words()) {
      const bool is_for_linker =
          word.starts_with("-l") || word.starts_with("-L") || word.starts_with("-Wl,");
      if (is_for_linker) text += word + '\n';
      if (std::filesystem::is_regular_file(word))
        text += std::filesystem::absolute(word).string() + '\n';
    }
    support::write_file(file, text);
    support::write_file(command_.output, "");
    return 0;
  }

  CompilerCommand command_;
  const bool is_cpp_;
  const checker::Compiler& compiler_;
  const support::TemporaryDirectory scratch_;
};

}  // namespace

Words wrapper_compile_flags(bool for_x86_64) {
  // A prebuilt library may yet be linked, so every call is guarded.
  Words flags = checker::checker_flags({"a library"}, for_x86_64);
  flags.emplace_back("-w");
  return flags;
}

int wrap_compiler(Words words, bool is_cpp) {
  // They are likely to name the wrappers themselves.
  unsetenv("CC");
  unsetenv("CXX");
  if (words.size() >= 2 && words[0] == launcher_option) {
    // CC="ccache gcc" comes as two words.
    const bool is_cached = words[1].ends_with("ccache") && words.size() >= 3;
    const std::string usual = fmt::format("\"{}\"", words[is_cached ? 2 : 1]);
    setenv(is_cpp ? "CXX" : "CC", usual.c_str(), 1);
    words.erase(words.begin(), words.begin() + (is_cached ? 3 : 2));
  }
  return Wrapper(parse_compiler_command(words, is_cpp), is_cpp).run();
}

}  // namespace lifeguard::project
