// SAS data sets and transport files, through ReadStat.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"

namespace wring {

struct SasFile {
  const PlainFile& bytes;
  bool is_transport;
  std::string name;
  std::optional<std::string> encoding;
};

struct SasVariable {
  std::string name;
  std::string format;
  bool is_text = false;
};

// Damage is an Error that names the file.
std::vector<SasVariable> read_sas_variables(const SasFile& file);
// Calls `take` with each value of each row: a text, or a number, which is NaN if it is missing.
void read_sas_values(const SasFile& file,
                     const std::function<void(std::string_view text, double number)>& take);

}  // namespace wring
