#include "steps/write/file_set.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/message.h"
#include "base/settings.h"
#include "steps/write/part_file.h"

namespace wring {
namespace {

// Smaller writes cost more in system calls than gathering them costs in copies.
constexpr size_t kSmallestWrite = 64 * kKiB;
// However large the budget, a split gathers only enough to make each file's writes worthwhile.
constexpr size_t kGatheredInAll = 24 * kMiB;
constexpr size_t kGatheredPerFile = 8 * kKiB;

std::vector<std::string_view> values_in(std::string_view key) {
  std::vector<std::string_view> values;
  while (!key.empty()) {
    values.push_back(key.substr(sizeof(uint32_t), load<uint32_t>(key.data())));
    key.remove_prefix(sizeof(uint32_t) + values.back().size());
  }
  return values;
}

}  // namespace

FileSet::FileSet(const WriteSpec& spec, const Destination& destination, Encoder* encoder, BlockQueue& queue,
                 size_t memory)
    : spec_(spec), destination_(destination), encoder_(encoder), queue_(queue), memory_limit_(memory / 2) {
  style_.block_size = std::max(worthwhile_block_size(spec.compression.codec), kSmallestWrite);
  if (encoder == nullptr) return;
  style_.separator = encoder->separator();
  if (destination.part != nullptr) return;
  style_.header = encoder->header();
  style_.footer = encoder->footer();
}

FileSet::Series& FileSet::series_for(std::string_view key) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
  Series& series = series_.emplace_back();
  series.key = key;
  by_key_.emplace(series.key, &series);
  start_file(series);
  return series;
}

std::string FileSet::claim_path(Series& series) {
  const std::vector<std::string_view> values = values_in(series.key);
  for (;;) {
    std::string path = spec_.pattern.path(values, series.part, series.escaping);
    if (!spec_.pattern.is_ambiguous() || paths_.insert(path).second) return path;
    if (series.escaping == Escaping::first_byte) {
      throw Error("different values both lead to {}; put a / between the placeholders", show(path));
    }
    series.escaping = static_cast<Escaping>(static_cast<int>(series.escaping) + 1);
  }
}

void FileSet::start_file(Series& series) {
  if (series.file) {
    memory_ -= series.file->memory();
    series.file->close();
  }
  ++series.part;
  series.rows = 0;
  series.bytes = style_.header.size() + style_.footer.size() - style_.separator.size();

  ByteSink* sink = destination_.sink;
  if (destination_.part != nullptr) {
    sink = wrappers_.emplace_back(make_part_sink(*destination_.part, series.key)).get();
    // An empty block tells the submitter in which order keys first appeared, on which names may depend.
    queue_.push(*sink, BlockQueue::Action::write);
  } else {
    const std::string path = sink != nullptr ? spec_.output.text : claim_path(series);
    if (sink == nullptr) sink = &destination_.outputs->open({OutputSpec::Kind::path, path, {}});
    if (spec_.compression.codec != Codec::none) {
      sink =
          wrappers_.emplace_back(frame_output(*sink, spec_.compression.codec, spec_.member_name(path))).get();
    }
  }
  series.file.emplace(*sink, style_, queue_, encoder_ != nullptr ? encoder_->pager() : nullptr);
  memory_ += series.file->memory();
}

bool FileSet::is_full(const Series& series, size_t next_record) const {
  return series.rows > 0 && (series.rows == spec_.rows_per_part ||
                             series.bytes + next_record > spec_.bytes_per_part.value_or(kUnlimited));
}

void FileSet::add(Piece& piece) {
  if (spec_.splits()) return deal(piece);
  OutputFile& file = *series_for({}).file;
  file.adopt(piece.bytes);
  if (destination_.streams()) file.flush();
}

void FileSet::deal(const Piece& piece) {
  const auto* ends = reinterpret_cast<const size_t*>(piece.ends.data());
  const size_t key_columns = spec_.pattern.columns().size();
  const char* next_key = piece.keys.data();
  Series* series = nullptr;
  for (size_t row = 0, begin = 0; row < piece.records; begin = ends[row++]) {
    const char* key_start = next_key;
    for (size_t i = 0; i < key_columns; ++i) next_key += sizeof(uint32_t) + load<uint32_t>(next_key);
    const std::string_view key(key_start, next_key - key_start);
    if (series == nullptr || series->key != key) series = &series_for(key);

    const std::string_view record(piece.bytes.data() + begin, ends[row] - begin);
    if (is_full(*series, record.size())) start_file(*series);
    ++series->rows;
    series->bytes += record.size();
    memory_ -= series->file->memory();
    series->file->append(record);
    memory_ += series->file->memory();
  }
  if (key_columns > 0 &&
      memory_ > std::min(memory_limit_, kGatheredInAll + series_.size() * kGatheredPerFile)) {
    for (Series& each : series_) each.file->flush();
    memory_ = 0;
  }
}

void FileSet::add_compressed(std::string_view key, Buffer block, uint32_t part) {
  Series& series = series_for(key);
  if (block.empty()) return;
  series.file->append_compressed(std::move(block), std::exchange(series.latest_task, part) != part);
}

void FileSet::flush() {
  if (!spec_.splits() && !series_.empty()) series_.front().file->flush_page();
}

void FileSet::close() {
  if (!spec_.splits_by_value()) series_for({});
  if (spec_.splits_by_amount()) refuse_stale_parts();
  for (Series& series : series_) series.file->close();
}

// A reader's glob would take an earlier run's higher-numbered parts for more of this run's data.
void FileSet::refuse_stale_parts() const {
  constexpr size_t kLongestNumber = 18;
  std::map<std::string, std::set<std::string>> listings;
  for (const Series& series : series_) {
    const std::vector<std::string_view> values = values_in(series.key);
    const std::string before = spec_.pattern.path_before_part(values, series.escaping);
    const std::string folder = before.substr(0, before.rfind('/') + 1);
    const std::string prefix = before.substr(folder.size());
    auto [listing, is_new] = listings.try_emplace(folder);
    if (is_new) listing->second = names_in_folder(folder);

    const std::set<std::string>& names = listing->second;
    for (auto name = names.lower_bound(prefix); name != names.end() && name->starts_with(prefix); ++name) {
      uint64_t part = 0;
      for (const char digit : name->substr(prefix.size(), kLongestNumber)) {
        if (digit < '0' || digit > '9') break;
        part = part * 10 + (digit - '0');
        if (part <= series.part) continue;
        const std::string path = spec_.pattern.path(values, part, series.escaping);
        if (paths_.contains(path) || access(path.c_str(), F_OK) != 0) continue;
        throw Error(
            "{} is left from an earlier run, and this one ends at part {}; remove the old parts first",
            printable(path), series.part);
      }
    }
  }
}

}  // namespace wring
