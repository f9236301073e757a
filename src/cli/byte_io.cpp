#include "cli/byte_io.h"

#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"
#include "cli/resource_flags.h"
#include "io/encoding.h"

namespace wring {
namespace {

bool terminal_shows_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == 0) &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

std::vector<Flag> ByteOptions::with_flags(std::vector<Flag> own, const char* encoding_help) {
  own.insert(own.end(), {
                            {"encoding", 0, "NAME", encoding_help,
                             [this](const std::string& name) {
                               check_encoding(name);
                               input.encoding = name;
                             }},
                            {"member", 0, "GLOB", "Which of an archive's members to read.",
                             [this](const std::string& glob) { input.member = glob; }},
                            {"raw", 0, nullptr, "Leave compression and archives as they are.",
                             [this](const std::string&) { input.raw = true; }},
                            {"output", 'o', "FILE", "Write FILE, all or nothing; it may be the input.",
                             [this](const std::string& path) { output = path; }},
                        });
  for (Flag& flag : resource_flags()) own.push_back(std::move(flag));
  return own;
}

void ByteOptions::parse(std::span<const std::string> arguments, const std::vector<Flag>& flags) {
  parse_default_flags(resource_flags());
  files = parse_flags(arguments, flags);
  if (files.empty()) files.emplace_back("-");
  if (input.raw && input.member)
    throw UsageError("--member looks inside an archive, and --raw does not; choose one");
}

InputSpec ByteOptions::spec_of(const std::string& file) const {
  InputSpec spec = input;
  spec.text = file;
  return spec;
}

void for_each_stream(const ByteOptions& options,
                     const std::function<bool(Stream&, const std::string&)>& visit) {
  // All are opened first, so that pipes may be fed in any order.
  std::vector<std::unique_ptr<Input>> inputs;
  inputs.reserve(options.files.size());
  for (const std::string& file : options.files) inputs.push_back(open_input(options.spec_of(file)));
  for (size_t i = 0; i < inputs.size(); ++i) {
    while (std::optional<Stream> stream = inputs[i]->next()) {
      if (!visit(*stream, options.files[i])) return;
    }
    inputs[i].reset();
  }
}

bool read_block(ByteSource& source, Buffer& block) {
  // Small enough that the block and what is made of it stay in the processor's cache.
  const size_t size = std::min(settings().block_size, 128 * kKiB);
  block.reserve(size);
  block.resize(source.read(block.data(), size));
  return !block.empty();
}

ByteOutput::ByteOutput(const ByteOptions& options, bool compress_by_name)
    : sink_(&outputs_.open({.text = options.output, .environment = {}})),
      shows_colour_(options.output == "-" && terminal_shows_colour()) {
  std::string name = options.output.substr(options.output.rfind('/') + 1);
  if (compress_by_name && !options.input.raw) codec_ = take_codec_suffix(name);
  if (codec_ == Codec::none) return;
  compressor_ = make_compressor({codec_, {}});
  framed_ = frame_output(*sink_, codec_, name);
  sink_ = framed_.get();
}

void ByteOutput::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (!compressor_) return sink_->write(bytes);
  gathered_.append(bytes);
  if (gathered_.size() >= worthwhile_block_size(codec_)) compress_gathered();
}

void ByteOutput::compress_gathered() {
  compressed_.clear();
  compressor_->compress(gathered_.view(), compressed_);
  sink_->write(compressed_.view());
  gathered_.clear();
}

void ByteOutput::feed(BlockFilter& filter, std::string_view padded) {
  filter.feed(padded, filtered_);
  drain(filter);
}

void ByteOutput::finish(BlockFilter& filter) {
  filter.finish(filtered_);
  drain(filter);
}

void ByteOutput::drain(BlockFilter& filter) {
  do {
    write(filtered_.view());
    filtered_.clear();
  } while (!abandoned() && filter.resume(filtered_));
}

void ByteOutput::commit() {
  if (!gathered_.empty()) compress_gathered();
  sink_->close();
  outputs_.commit();
}

}  // namespace wring
