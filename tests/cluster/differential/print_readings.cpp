// The parser's side of the comparison with Slurm, for thousands of submissions in one process.
//   print_readings YEAR MONTH            a JSON line of output for each JSON line of input
//   print_readings YEAR MONTH COMMAND    the command's options and variables, as JSON
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>

#include "parser/options/getopt.hpp"
#include "parser/read.hpp"

namespace spolicy {
namespace {

using json = nlohmann::ordered_json;

json table_as_json(Command command, Release release) {
  json rows;
  const Invocation invocation{command, release};
  for (const GetoptEntry& entry : getopt_table_for(invocation)) {
    const bool is_alias = entry.long_name != entry.option;
    rows[std::string(entry.long_name)] = {
        {"option", entry.option},
        {"arity", entry.arity == Arity::none       ? "none"
                  : entry.arity == Arity::required ? "required"
                                                   : "optional"},
        {"letter", entry.letter ? json(std::string{*entry.letter}) : json()},
        {"variables", is_alias ? json::array()
                               : json(variables_of(*find_option(entry.option), command, release))}};
  }
  return rows;
}

json reading_as_json(const ParseResult& reading) {
  if (const auto* refusal = std::get_if<Refusal>(&reading)) {
    return {{"kind", "refused"}, {"reason", refusal->reason}, {"component", refusal->component}};
  }
  if (std::holds_alternative<NoJob>(reading)) return {{"kind", "no job"}};
  if (std::holds_alternative<TooHard>(reading)) return {{"kind", "too hard"}};
  json components;
  for (const Component& component : std::get<Submission>(reading).components) {
    json& options = components.emplace_back(json::object());
    for (const GivenOption& given : component.options) {
      options[given.name] = given.text ? json(*given.text) : json();
    }
  }
  return {{"kind", "accepted"}, {"components", components}};
}

ParseResult read_case(const json& input, Release release) {
  Invocation invocation{.release = release, .argv = input.at("argv")};
  invocation.command = command_named(invocation.argv.at(0)).value();
  invocation.environment.entries = input.at("environment");
  // The options that libraries/parser_oracle.cpp registers.
  invocation.extra_options = {{"container-writable", Arity::none},
                              {"container-image", Arity::required},
                              {"partial", Arity::optional}};
  return read_submission(invocation, [&input](const ScriptRequest& request) -> ScriptText {
    if (request.operand && request.operand != "/dev/stdin") return Refusal{"no such script"};
    return input.at("script").get<std::string>();
  });
}

}  // namespace
}  // namespace spolicy

int main(int count, char** words) try {
  using namespace spolicy;
  const std::vector<std::string> arguments(words, words + count);
  const Release release{std::stoi(arguments.at(1)), std::stoi(arguments.at(2))};
  if (arguments.size() > 3) {
    std::cout << table_as_json(command_named(arguments[3]).value(), release);
    return 0;
  }
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << reading_as_json(read_case(json::parse(line), release))
                     .dump(-1, ' ', true, json::error_handler_t::replace)
              << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
