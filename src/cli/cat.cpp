#include <unistd.h>

#include "base/message.h"
#include "cli/byte_commands.h"
#include "cli/byte_io.h"

namespace wring {
namespace {

struct CatOptions : ByteOptions {
  bool list = false;

  std::vector<Flag> flags() {
    return with_flags({{"list", 0, nullptr, "Name an archive's members instead.",
                        [this](const std::string&) { list = true; }}},
                      "Convert from this encoding to UTF-8.");
  }
};

void list_all_members(const CatOptions& options, ByteOutput& output) {
  const bool on_terminal = options.output == "-" && isatty(STDOUT_FILENO) != 0;
  for (const std::string& file : options.files) {
    const std::string prefix = options.files.size() > 1 ? file + ":" : "";
    for (const std::string& name : list_members(options.spec_of(file))) {
      const std::string line = prefix + name;
      output.write((on_terminal || line.find('\n') != std::string::npos ? printable(line) : line) + "\n");
    }
  }
}

int run_cat(std::span<const std::string> arguments) {
  CatOptions options;
  options.parse(arguments, options.flags());
  ByteOutput output(options);
  if (options.list) {
    list_all_members(options, output);
  } else {
    for_each_stream(options, [&](Stream& stream, const std::string& /*file*/) {
      output.pump([&](Buffer& out) { return read_block(*stream.bytes, out); });
      return !output.abandoned();
    });
  }
  output.commit();
  return 0;
}

}  // namespace

constinit const Command kCatCommand = {"cat", "[OPTIONS] [FILE...]",
                                       "Writes the input's bytes, decompressed and unpacked.", run_cat,
                                       [] { return describe_flags(CatOptions().flags()); }};

}  // namespace wring
