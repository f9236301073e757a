#include "base/plan_memory.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "base/settings.h"

namespace wring {
namespace {

constexpr size_t kPlanAllowance = 12 * kMiB;

std::atomic<size_t> charged_for_plan = 0;
size_t most_operations = 0;

void charge_plan(size_t bytes, const char* what, const char* rule) {
  charged_for_plan += bytes;
  if (plan_memory() <= settings().memory / 2) return;
  throw Error("{} not fit in --memory {}; allow about {}", what, format_size(settings().memory), rule);
}

}  // namespace

void charge_columns(size_t columns, size_t bytes_each) {
  charge_plan(columns * bytes_each, "so many columns do",
              "2K for each column and each aggregate, or 20K for each column to describe");
}

void charge_program(size_t terms, size_t literals) {
  constexpr size_t kBytesPerTerm = 660;
  static size_t longest = 0;
  const size_t before = std::exchange(longest, std::max(longest, terms));
  most_operations = std::max(most_operations, terms - literals);
  charge_plan((longest - before) * kBytesPerTerm, "so long a program does",
              "2K for each term, or join a file in place of a long list");
}

void charge_input_file(size_t name_size) {
  constexpr size_t kBytesPerFile = 330;
  constexpr size_t kCopiesOfName = 4;
  charge_plan(kBytesPerFile + kCopiesOfName * name_size, "so many input files do", "1K for each file");
}

void charge_output(size_t bytes) {
  charge_plan(bytes, "so many outputs do", "3M for each compressed one, or 10M with xz");
}

size_t program_operations() { return most_operations; }

size_t plan_memory() { return std::max<size_t>(charged_for_plan, kPlanAllowance) - kPlanAllowance; }

}  // namespace wring
