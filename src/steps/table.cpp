#include "expr/scrub_fields.h"
#include "steps/parsers.h"
#include "steps/read.h"
#include "steps/write.h"

namespace wring {

std::span<const StepInfo> step_table() {
  static constexpr StepInfo kSteps[] = {
      {"read", "read [PATH, ...] [cmd \"...\"] [OPTION=VALUE ...]",
       "Reads files, globs, FIFOs, URLs or a command's output; with no path, the command line's files.",
       parse_read, read_options},
      {"write", "write [PATH] [cmd \"...\"] [OPTION=VALUE ...]",
       "Writes the records, to standard output if there is no path, and passes them on.", parse_write,
       write_options},
      {"where", "where TEST [else PATH]",
       "Keeps the records that pass the test; else writes the others to a file.", parse_where},
      {"check", "check TEST", "Stops the run at the first record that fails the test.", parse_check},
      {"keep", "keep COLUMNS", "Keeps the named columns, in the order named.", parse_keep},
      {"drop", "drop COLUMNS", "Removes the named columns.", parse_drop},
      {"rename", "rename NEW = OLD, ...", "Renames columns, all at once, so two names can be swapped.",
       parse_rename},
      {"add", "add NEW = EXPRESSION, ... [by KEYS]",
       "Appends new columns, left to right; by restarts functions such as lag and cumsum for each key.",
       parse_add},
      {"set", "set COLUMN = EXPRESSION, ... [by KEYS]",
       "Changes existing columns, left to right; by works as in add.", parse_set},
      {"scrub", "scrub [COLUMNS] OPTION=VALUE ...",
       "Removes or replaces characters by class inside fields, so that separators are safe.", parse_scrub,
       scrub_options},
      {"first", "first [N] by KEYS [else PATH]",
       "Keeps each key's first record, or first N, in input order; else writes the others to a file.",
       parse_first},
      {"last", "last [N] by KEYS", "Keeps each key's last record, or last N, in input order.", parse_last},
      {"head", "head N", "Keeps the first N records, and stops reading once nothing needs more.", parse_head},
      {"tail", "tail N", "Keeps the last N records.", parse_tail},
      {"skip", "skip N", "Drops the first N records.", parse_skip},
      {"sample", "sample N [seed=S]", "Keeps N records chosen at random, in input order.", parse_sample,
       sample_options},
      {"sort", "sort EXPRESSION [desc], ...",
       "Sorts stably at any size: missing values, then numbers by value, then text by bytes.", parse_sort},
      {"summarise", "summarise [NAME =] AGGREGATE, ... [by KEYS] [rollup | cube]",
       "Gives one record per key, sorted by key; rollup and cube add subtotals and a _type column.",
       parse_summarise},
      {"summarize", "summarize ...", "Another spelling of summarise.", parse_summarise},
      {"freq", "freq COLUMNS", "Counts each value, with its percentage, most frequent first.", parse_freq},
      {"describe", "describe", "Gives one record per column: its kind, counts, range, mean and width.",
       parse_describe},
      {"pivot", "pivot COLUMN using AGGREGATE by KEYS",
       "Gives one record per key, and one new column for each value of COLUMN.", parse_pivot},
      {"unpivot", "unpivot COLUMNS", "Turns each named column into a record of its own, with name and value.",
       parse_unpivot},
      {"join", "join [left | right | full | semi | anti] OTHER on KEY [= KEY], ...",
       "Matches records with those of a view or file, in any order, keeping the left side's order.",
       parse_join},
      {"merge", "merge OTHER by KEYS",
       "Streams two sorted inputs side by side, pairing each key's records by position.", parse_merge},
      {"append", "append OTHER", "Adds the records of a view or file at the end, matching columns by name.",
       parse_append},
  };
  return kSteps;
}

}  // namespace wring
