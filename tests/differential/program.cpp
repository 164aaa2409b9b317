#include "tests/differential/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace lifeguard::conformance {
namespace {

struct Operand {
  Digit Instruction::*field;
  std::vector<std::string> spellings;  // A spelling's position is its number.
};

struct Syntax {
  Operation operation;
  std::vector<Operand> operands;
};

const std::map<std::string, Syntax>& syntax_by_name() {
  static const auto table = [] {
    const std::vector<std::string> digits{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    const std::vector<std::string> orders{"rlx", "con", "acq", "rel", "acq_rel", "sc"};
    const Operand atomic{&Instruction::object, {"x", "y", "z"}};
    const Operand plain{&Instruction::object, {"p", "q"}};
    const Operand mutex{&Instruction::object, {"m", "n"}};
    const Operand value{&Instruction::value, digits};
    const Operand expected{&Instruction::expected, digits};
    const Operand order{&Instruction::order, orders};
    const Operand failure_order{&Instruction::failure_order, orders};
    using enum Operation;
    return std::map<std::string, Syntax>{
        {"load", {load, {atomic, order}}},
        {"store", {store, {atomic, value, order}}},
        {"add", {add, {atomic, value, order}}},
        {"count", {count, {atomic, value}}},
        {"swap", {swap, {atomic, value, order}}},
        {"cas", {cas, {atomic, expected, value, order, failure_order}}},
        {"weak_cas", {weak_cas, {atomic, expected, value, order, failure_order}}},
        {"fence", {fence, {order}}},
        {"read", {read, {plain}}},
        {"write", {write, {plain, value}}},
        {"increment", {increment, {plain}}},
        {"lock", {lock, {mutex}}},
        {"try_lock", {try_lock, {mutex}}},  // Reads 0 on success, as do try_take and timed_wait.
        {"unlock", {unlock, {mutex}}},
        {"read_lock", {read_lock, {}}},
        {"write_lock", {write_lock, {}}},
        {"read_write_unlock", {read_write_unlock, {}}},
        {"wait", {wait, {mutex}}},
        {"timed_wait", {timed_wait, {mutex}}},
        {"signal", {signal, {}}},
        {"broadcast", {broadcast, {}}},
        {"post", {post, {}}},
        {"take", {take, {}}},
        {"try_take", {try_take, {}}},
        {"meet", {meet, {{&Instruction::object, {"two", "three"}}}}},  // Reads 1 if serial.
        {"pass", {pass, {{&Instruction::object, {"two", "three"}}}}},
        {"yield", {yield, {}}},
        {"forget", {forget, {}}},
        {"if", {if_equal, {value}}},
        {"end", {end_if, {}}},
        {"do", {loop, {}}},
        {"while", {while_equal, {value}}},
    };
  }();
  return table;
}

Instruction parse_instruction(const std::string& text) {
  const auto words = split(text, ' ');
  const auto syntax = syntax_by_name().find(words.at(0));
  if (syntax == syntax_by_name().end() || words.size() != 1 + syntax->second.operands.size()) {
    throw std::invalid_argument("not an instruction: " + text);
  }
  Instruction instruction;
  instruction.operation = syntax->second.operation;
  auto word = words.begin();
  for (const auto& [field, spellings] : syntax->second.operands) {
    const auto spelling = std::ranges::find(spellings, *++word);
    if (spelling == spellings.end()) throw std::invalid_argument("bad operand in: " + text);
    instruction.*field = Digit(static_cast<int>(spelling - spellings.begin()));
  }
  return instruction;
}

std::string digits_of(Values values) {
  return values == no_values ? "-" : fmt::format("{:x}", values).substr(1);
}

}  // namespace

Program::Program(std::string text) : text(std::move(text)) {
  for (const auto& code : split(this->text, '|')) {
    Thread& thread = threads.emplace_back();
    for (const auto& instruction : split(code, ';')) {
      thread.push_back(parse_instruction(instruction));
    }
    thread.emplace_back();
  }
  if (threads.size() > max_threads) throw std::invalid_argument("too many threads: " + this->text);
}

std::string Program::encode() const {
  Thread repeat(2);
  repeat.front().operation = Operation::same_thread;
  std::string bytes;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const Thread& code = i + twins > threads.size() ? repeat : threads[i];
    bytes.append(reinterpret_cast<const char*>(code.data()), code.size() * sizeof(Instruction));
  }
  return bytes;
}

std::string describe_outcome(const std::vector<Values>& values_read, Values memory) {
  std::string text;
  for (const Values values : values_read) text += digits_of(values) + " ";
  return text + "/ " + digits_of(memory);
}

std::string describe_outcome(const std::string& numbers) {
  std::istringstream stream(numbers);
  Values memory = 0;
  stream >> std::hex >> memory;
  std::vector<Values> values_read;
  for (Values values = 0; stream >> values;) values_read.push_back(values);
  return describe_outcome(values_read, memory);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) {
    boost::trim(piece);
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace lifeguard::conformance
