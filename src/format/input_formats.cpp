#include "format/input_formats.h"

#include <algorithm>

namespace wring {
namespace {

constexpr InputFormat kFormats[] = {
    {"csv", ".csv ", open_csv},
    {"tsv", ".tsv .tab ", open_tsv},
    {"psv", ".psv ", open_psv},
    {"jsonl", ".jsonl .ndjson ", open_json, is_json, false, true},
    {"json", ".json ", open_json, nullptr, false, true},
    {"lines", "", open_lines},
    {"fixed", "", open_fixed},
    {"sas7bdat", ".sas7bdat ", open_sas7bdat, is_sas7bdat, true},
    {"xpt", ".xpt .xport ", open_xpt, is_xpt, true},
};

}  // namespace

std::span<const InputFormat> input_formats() { return kFormats; }

const InputFormat* format_of_name(std::string_view file_name) {
  const size_t dot = file_name.rfind('.');
  if (dot == std::string_view::npos) return nullptr;
  std::string ending = std::string(file_name.substr(dot)) + ' ';
  for (char& byte : ending) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  const auto* found = std::ranges::find_if(kFormats, [&](const InputFormat& format) {
    return format.endings.find(ending) != std::string_view::npos;
  });
  return found == std::end(kFormats) ? nullptr : found;
}

const InputFormat& format_of_content(Lookahead& bytes, uint64_t skip) {
  for (const InputFormat& format : kFormats) {
    if (format.recognises != nullptr && format.recognises(bytes)) return format;
  }
  return *format_of_name(skip > 0 && is_json_below(bytes, skip) ? ".jsonl" : ".csv");
}

}  // namespace wring
