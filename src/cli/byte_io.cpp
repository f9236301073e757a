#include "cli/byte_io.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/settings.h"
#include "cli/resource_flags.h"
#include "exec/pass.h"
#include "exec/turnstile.h"
#include "io/encoding.h"

namespace wring {
namespace {

constexpr size_t kBlocksBeforeThreads = 8;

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

bool read_block(ByteSource& source, Buffer& block, size_t most) {
  // Small enough that the block and what is made of it stay in the processor's cache.
  const size_t size = std::min({settings().block_size, 128 * kKiB, most});
  const size_t got = source.read(block.prepare(size), size);
  block.commit(block.end() + got);
  return got > 0;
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

void ByteOutput::pump(const std::function<bool(Buffer&)>& produce) {
  // A small input is not worth threads, nor a compressed block of its own.
  bool has_more = true;
  for (size_t blocks = 0; has_more && blocks < kBlocksBeforeThreads && !abandoned(); ++blocks) {
    has_more = produce(filtered_);
    write(filtered_.view());
    filtered_.clear();
  }
  if (has_more) pump_in_parallel(produce);
}

void ByteOutput::pump_in_parallel(const std::function<bool(Buffer&)>& produce) {
  const size_t least = compressor_ ? worthwhile_block_size(codec_) : 1;
  ClaimLock lock;
  Turnstile turnstile;
  uint64_t claimed = 0;
  bool has_more = true;
  std::exception_ptr failure;  // Waits until all before it is written.
  const auto claim = [&](Buffer& block) -> std::optional<uint64_t> {
    const std::lock_guard guard(lock);
    if (!has_more || abandoned()) return std::nullopt;
    block.clear();
    if (claimed == 0) block.swap(gathered_);
    try {
      while (has_more && block.size() < least) has_more = produce(block);
    } catch (const Error&) {
      failure = std::current_exception();
      has_more = false;
    }
    return claimed++;
  };
  // Two keep the sink busy. Compression can use more, except xz, which is too hungry for memory.
  const unsigned most = codec_ == Codec::xz ? 1 : compressor_ ? 4 : 2;
  in_parallel(std::min(worker_count(), most), [&](size_t /*index*/) {
    const std::unique_ptr<Compressor> compressor = make_compressor({codec_, {}});
    Buffer block;
    for (Buffer packed; const std::optional<uint64_t> sequence = claim(block); packed.clear()) {
      if (compressor && !block.empty()) compressor->compress(block.view(), packed);
      turnstile.enter(*sequence);
      if (!block.empty()) sink_->write(compressor ? packed.view() : block.view());
      turnstile.leave(*sequence);
    }
  });
  if (failure) std::rethrow_exception(failure);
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
