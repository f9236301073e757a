// A write step's arguments, checked and with their defaults filled in.
#pragma once

#include "format/encoder.h"
#include "io/compressor.h"
#include "steps/step.h"
#include "steps/write/path_pattern.h"

namespace wring {

struct WriteSpec {
  OutputSpec output;
  PathPattern pattern;
  const OutputFormat* format = nullptr;
  Compression compression;
  EncoderOptions encoder;
  std::optional<char> delimiter;  // None follows the input.
  bool keeps_tabs = false;        // Nothing says "csv", so the input's tabs need not become commas.
  std::optional<uint64_t> rows_per_part;
  std::optional<uint64_t> bytes_per_part;

  bool splits_by_value() const { return !pattern.columns().empty(); }
  bool splits_by_amount() const { return rows_per_part || bytes_per_part; }
  bool splits() const { return splits_by_value() || splits_by_amount(); }

  std::unique_ptr<Encoder> make_encoder(const Schema& schema) const;
  // The name of the one member, should `path` be a zip.
  std::string member_name(const std::string& path) const;
};

// `target` is a path ("-" for standard output) or a command.
WriteSpec make_write_spec(OutputSpec::Kind kind, const ast::Text& target, const Options& options,
                          const Invocation& invocation);

}  // namespace wring
