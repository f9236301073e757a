// What transcripts cannot control: how bytes are delivered, and what happens between library calls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/settings.h"
#include "io/archive.h"
#include "io/compressor.h"
#include "io/decompress.h"
#include "io/encoding.h"
#include "io/read_ahead.h"
#include "io/spool.h"

namespace wring {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// Delivers `step` bytes at a time. A producer that stalls fails the test if more is asked of it.
class Trickle final : public ByteSource {
 public:
  Trickle(std::string bytes, size_t step, bool stalls = false)
      : bytes_(std::move(bytes)), step_(step), stalls_(stalls) {}

  size_t read(char* out, size_t capacity) override {
    EXPECT_FALSE(stalls_ && !ready()) << "waited for more";
    const size_t size = bytes_.copy(out, std::min(capacity, step_), offset_);
    offset_ += size;
    return size;
  }
  bool ready() override { return !stalls_ || offset_ < bytes_.size(); }

 private:
  std::string bytes_;
  size_t step_;
  bool stalls_;
  size_t offset_ = 0;
};

class StringSink final : public ByteSink {
 public:
  void write(std::string_view bytes) override { text += bytes; }
  void close() override {}
  bool streams() const override { return false; }
  std::string text;
};

std::string sample_text(size_t size) {
  std::mt19937 random(size);
  std::string text;
  while (text.size() < size) text += fmt::format("{},item {}\n", random() % 1000, random() % 50);
  return text.substr(0, size);
}

std::string compressed(Codec codec, std::string_view text, size_t block_size, std::optional<int> level = {}) {
  StringSink sink;
  const auto framed = frame_output(sink, codec, "t.csv");
  const auto compressor = make_compressor({codec, level});
  for (size_t at = 0; at < text.size(); at += block_size) {
    Buffer block;
    compressor->compress(text.substr(at, block_size), block);
    framed->write(block.view());
  }
  framed->close();
  return sink.text;
}

struct Outcome {
  std::string text;
  std::string error;
};

template <class Source>
Outcome read_all(Source& source, size_t capacity = 70'000) {
  Outcome outcome;
  std::string chunk(capacity, 0);
  try {
    while (const size_t size = source.read(chunk.data(), capacity)) outcome.text.append(chunk, 0, size);
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

Outcome decoded(const std::string& bytes, size_t step, size_t capacity = 70'000) {
  auto in = std::make_unique<Lookahead>(std::make_unique<Trickle>(bytes, step));
  const Container* container = sniff(*in);
  if (container == nullptr) return {"", "not recognised"};
  return read_all(*decompress(std::move(in), *container, "t"), capacity);
}

class Streams : public testing::Test {
  void TearDown() override { settings() = Settings(); }
};

class Codecs : public Streams, public testing::WithParamInterface<Codec> {};

TEST_P(Codecs, DecodeTheSameHoweverBytesArrive) {
  const std::string text = sample_text(5000);
  const std::string bytes = compressed(GetParam(), text, 900) + "\0\0\0\0"s;
  for (const unsigned threads : {1, 3}) {
    for (const size_t step : {1, 2, 7, 100, 100'000}) {
      settings().threads = threads;
      settings().simd = step != 7;
      const Outcome outcome = decoded(bytes, step, step == 100 ? 1 : 999);
      EXPECT_EQ(outcome.error, "") << step;
      EXPECT_TRUE(outcome.text == text) << step;
    }
  }
}

TEST_P(Codecs, AnEmptyOutputIsAValidStream) {
  const Outcome outcome = decoded(compressed(GetParam(), "", 1), 100);
  EXPECT_EQ(outcome.text + outcome.error, "");
}

TEST_P(Codecs, EveryCutIsAnError) {
  const std::string member = compressed(GetParam(), sample_text(200), 200);
  for (size_t size = 1; size < member.size(); ++size) {
    const Outcome outcome = decoded(member + member.substr(0, size), 50);
    EXPECT_THAT(outcome.error, HasSubstr("truncated")) << size;
    EXPECT_TRUE(outcome.text.starts_with(sample_text(200)));
  }
}

TEST_P(Codecs, NoFlippedByteChangesTheTextSilently) {
  const std::string text = sample_text(300);
  const std::string bytes = compressed(GetParam(), text, 100);
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    const Outcome outcome = decoded(damaged, 1000);
    EXPECT_TRUE(!outcome.error.empty() || outcome.text == text) << at;
  }
}

TEST_P(Codecs, ThreadsChangeNeitherTheTextNorTheMessage) {
  const std::string text = sample_text(1'300'000);
  const std::string bytes = compressed(GetParam(), text, 40'000);
  settings().threads = 4;
  EXPECT_TRUE(decoded(bytes, 100'000).text == text);
  const Outcome followed = decoded(bytes + "junk", 100'000);
  EXPECT_TRUE(followed.text == text);
  EXPECT_THAT(followed.error, HasSubstr("other bytes follow"));

  const std::string cut = bytes.substr(0, bytes.size() * 2 / 3);
  const Outcome parallel = decoded(cut, 100'000);
  settings().threads = 1;
  const Outcome serial = decoded(cut, 100'000);
  EXPECT_TRUE(parallel.text == serial.text);
  EXPECT_EQ(parallel.error, serial.error);
}

TEST_P(Codecs, AMemberComesOutBeforeTheNextArrives) {
  auto in =
      std::make_unique<Lookahead>(std::make_unique<Trickle>(compressed(GetParam(), "a,b\n", 9), 999, true));
  const Container& container = *sniff(*in);
  char out[100];
  EXPECT_EQ(decompress(std::move(in), container, "t")->read(out, sizeof out), 4);
}

INSTANTIATE_TEST_SUITE_P(All, Codecs,
                         testing::Values(Codec::gzip, Codec::zstd, Codec::bzip2, Codec::xz, Codec::lz4));

TEST_F(Streams, AMagicInsideAMemberIsNotItsEnd) {
  std::mt19937 random(1);
  std::string noise(900'000, 0);  // Incompressible, so stored as it is.
  std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
  for (size_t at = 1000; at < noise.size(); at += 50'000) noise.replace(at, kXzMagic.size(), kXzMagic);
  settings().threads = 3;
  EXPECT_TRUE(decoded(compressed(Codec::xz, noise, 300'000, 0), 100'000).text == noise);
}

TEST_F(Streams, TheBlocksOfOneBzip2StreamDecodeInParallel) {
  const std::string text = sample_text(1'700'000);
  const std::string bytes = compressed(Codec::bzip2, text, text.size(), 1);
  settings().threads = 3;
  const Outcome whole = decoded(bytes, 5000);
  EXPECT_EQ(whole.error, "");
  EXPECT_TRUE(whole.text == text);
  std::string wrong_sum = bytes;
  wrong_sum[bytes.size() - 2] ^= 1;
  EXPECT_THAT(decoded(wrong_sum, 5000).error, HasSubstr("checksum"));
  EXPECT_THAT(decoded(bytes.substr(0, bytes.size() / 2), 5000).error, HasSubstr("truncated"));
}

TEST_F(Streams, GzipOutputReadsBackAtEveryLevel) {
  const std::string text = sample_text(50'000);
  for (int level = 0; level <= 9; ++level) {
    EXPECT_TRUE(decoded(compressed(Codec::gzip, text, 9000, level), 777).text == text) << level;
  }
}

TEST_F(Streams, ZipOutputReadsBackAtEveryLevel) {
  for (const int level : {0, 1, 3, 6}) {
    for (const std::string& text : {""s, sample_text(50'000)}) {
      auto in = std::make_shared<Lookahead>(
          std::make_unique<Trickle>(compressed(Codec::zip, text, 9000, level), 777));
      const auto archive = open_archive(in, *sniff(*in), "t.zip");
      EXPECT_EQ(archive->next_member(), "t.csv");
      const Outcome outcome = read_all(*archive);
      EXPECT_EQ(outcome.error, "");
      EXPECT_TRUE(outcome.text == text);
      EXPECT_EQ(archive->next_member(), std::nullopt);
    }
  }
}

TEST_F(Streams, TextIsToldByItsFirstLine) {
  for (const std::string& text : {"a,b\n"s, "a\r"s, "\n"s, "BZh9,x\n"s, "PK,x\n"s, "P*M\n"s, "7z\n"s,
                                  std::string(101, 'x'), std::string(108, '1')}) {
    Lookahead in(std::make_unique<Trickle>(text, 1, true));
    EXPECT_EQ(sniff(in), nullptr) << text;
    EXPECT_EQ(in.buffered(), text);
  }
}

TEST_F(Streams, CharactersMayBeSplitBetweenReads) {
  const std::string utf16 = "\xFF\xFE\xE9\0\n\0\x3D\xD8\x00\xDE"s;
  EXPECT_EQ(read_all(*decode_text(std::make_unique<Trickle>(utf16, 1), "UTF-16", "t"), 1).text, "é\n😀");
  const Outcome cut = read_all(*decode_text(std::make_unique<Trickle>(utf16.substr(0, 9), 3), "UTF-16", "t"));
  EXPECT_EQ(cut.text, "é\n");
  EXPECT_THAT(cut.error, HasSubstr("t:2: the input ends inside a character"));
}

TEST_F(Streams, EncodedBlocksCarryNoByteOrderMark) {
  TextEncoder utf16("UTF-16");
  Buffer out;
  EXPECT_EQ(utf16.encode("a", out) + utf16.encode("é", out), 3);
  EXPECT_EQ(utf16.preamble(), "\xFF\xFE");
  EXPECT_EQ(out.view(), "a\0\xE9\0"s);
  EXPECT_EQ(TextEncoder("latin1").encode("ab€", out), 2);
  EXPECT_THROW(TextEncoder("latin1//IGNORE"), UsageError);
}

TEST_F(Streams, AProducersFailureFollowsItsBytes) {
  const std::string text = sample_text(500'000);
  const auto producer = [&](const PushBytes& push) {
    push(text);
    throw Error("broke");
  };
  const Outcome outcome = read_all(*read_ahead(pull_from(producer, 1), 100'000), 3333);
  EXPECT_TRUE(outcome.text == text);
  EXPECT_EQ(outcome.error, "broke");
}

TEST_F(Streams, AnEndlessProducerStopsWithItsConsumer) {
  bool was_cancelled = false;
  auto source = pull_from(
      [&](const PushBytes& push) {
        try {
          while (true) push("y\n");
        } catch (const Cancelled&) {
          was_cancelled = true;
        }
      },
      1);
  source.reset();
  EXPECT_TRUE(was_cancelled);
}

TEST_F(Streams, ASpoolKeepsItsOrderAcrossMemoryAndDisk) {
  settings().memory = 4 * kMiB;
  const std::string text = sample_text(6'000'000);
  std::mt19937 random(1);
  Spool spool;
  std::string out;
  for (size_t at = 0; out.size() < text.size();) {
    const size_t size = 1 + random() % 200'000;
    if (at < text.size() && (spool.empty() || random() % 5 < 3)) {
      spool.append(std::string_view(text).substr(at, size));
      at += size;
    } else {
      const std::string_view bytes = spool.front().substr(0, size);
      out += bytes;
      spool.pop(bytes.size());
    }
  }
  EXPECT_TRUE(out == text);
  EXPECT_TRUE(spool.empty());
}

TEST_F(Streams, DiscardedSpillsStopCountingAgainstTheCap) {
  settings().max_tmp = 10;
  SpillFile file;
  file.append("12345678");
  EXPECT_THROW(file.append("abcd"), Error);
  file.discard(0, 8);
  char out[4];
  file.read_at(file.append("abcd"), out, sizeof out);
  EXPECT_EQ(std::string_view(out, sizeof out), "abcd");
}

}  // namespace
}  // namespace wring
