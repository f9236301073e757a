// Splits a program, and offers each step's arguments to every part of the grammar. Nothing is run.
#include <functional>

#include "fuzzing.h"
#include "lang/parser.h"

void fuzz(std::string_view input) {
  using namespace wring;
  static const Parameters parameters = {{"p", "value"}};
  static constexpr OptionInfo kOptions[] = {{"a", "", ""}, {"size", "", ""}};
  const auto attempt = [&](const std::function<void()>& parse) {
    try {
      parse();
    } catch (const ProgramError& error) {
      render(error, input, "");
    }
  };
  const std::function<void(Parser&)> productions[] = {
      [](Parser& parser) { parser.expression(); },
      [](Parser& parser) { parser.column_list(); },
      [](Parser& parser) { parser.assignments(true); },
      [](Parser& parser) { parser.count("a count"); },
      [](Parser& parser) { parser.command(); },
      [](Parser& parser) { parser.options(kOptions).size("size"); },
  };

  std::vector<Statement> statements;
  attempt([&] { statements = parse_program(input, parameters); });
  for (const Statement& statement : statements) {
    for (const Parser& step : statement.steps) {
      for (const auto& production : productions) {
        attempt([&] {
          Parser parser = step;
          parser.name("a step");
          production(parser);
          parser.expect_end();
        });
      }
    }
  }
}
