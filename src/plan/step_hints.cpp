#include "plan/step_hints.h"

#include "base/message.h"
#include "base/translation.h"
#include "steps/step.h"

namespace wring {
namespace {

constexpr Translation kForeignSteps[] = {
    {" select ", "wring is not SQL; write steps in order, as in where amount > 0 | keep key, amount"},
    {" from infile input load open ", "use read \"FILE\", or name the file after the program"},
    {" cut project columns ", "use keep a, b or drop a, b"},
    {" filter if grep search having ", "use where, as in where amount > 0"},
    {" put mutate compute let derive with_columns ",
     "use add total = qty * amount, or set to change a column"},
    {" group groupby group_by stats1 aggregate agg summary means sum ",
     "use summarise, as in summarise sum(amount) by key"},
    {" count ", "use summarise count()"},
    {" order orderby order_by arrange ", "use sort, as in sort region, amount desc"},
    {" limit top take ", "use head, as in head 10"},
    {" distinct uniq unique dedup nodupkey ", "use first by, as in first by key"},
    {" frequency tabulate value_counts ", "use freq, as in freq region"},
    {" stats ", "use describe, or summarise"},
    {" union concat ", "use append \"FILE\""},
    {" left right inner full outer ", "the kind follows the word join, as in join left \"other.csv\" on key"},
    {" melt ", "use unpivot, as in unpivot jan..dec"},
    {" transpose reshape ", "use pivot or unpivot"},
    {" output save export into tee ", "use write \"FILE\""},
    {" cat print ", "read alone passes every record on"},
    {" proc data run ", "wring is not SAS; use steps such as where, sort and summarise, joined by |"},
};

}  // namespace

void throw_unknown_step(const ast::Name& name, const Parser& rest, std::vector<std::string> views) {
  if (rest.peek("=")) {
    throw ProgramError(name.span, "an assignment starts with add, set or view, as in add {} = ...",
                       printable(name.text));
  }
  for (const char* comparison : {"==", "!=", "<", ">", "<=", ">=", "~"}) {
    if (rest.peek(comparison))
      throw ProgramError(name.span, "a test starts with where, as in where {} {} ...", printable(name.text),
                         comparison);
  }
  if (const char* advice = translate(name.text, kForeignSteps))
    throw ProgramError(name.span, "no step named {}; {}", printable(name.text), advice);
  const bool may_be_view = !views.empty();
  for (const StepInfo& step : step_table()) views.emplace_back(step.name);
  throw ProgramError(name.span, "no step {}named {}{}", may_be_view ? "or view " : "", printable(name.text),
                     suggest(name.text, views));
}

}  // namespace wring
