#include "steps/write/output_file.h"

#include "base/budget.h"

namespace wring {

OutputFile::OutputFile(ByteSink& sink, const FileStyle& style, BlockQueue& queue,
                       std::unique_ptr<Pager> pager)
    : sink_(sink), style_(style), queue_(queue), pager_(std::move(pager)) {
  gathered_.append(style_.header);
}

void OutputFile::append(std::string_view records) {
  if (records.empty()) return;
  if (!std::exchange(has_records_, true)) records.remove_prefix(style_.separator.size());
  if (pager_) {
    pager_->add(records, gathered_);
  } else {
    gathered_.append(records);
  }
  if (gathered_.size() >= style_.block_size) flush();
}

void OutputFile::adopt(Buffer& records) {
  if (is_oversized(records.size())) {
    flush();
    has_records_ = has_records_ || style_.separator.empty();
  }
  if (!has_records_ || pager_ || !gathered_.empty()) return append(records.view());
  gathered_.swap(records);
  if (gathered_.size() >= style_.block_size) flush();
}

void OutputFile::append_compressed(Buffer block, bool starts_part) {
  if (std::exchange(has_records_, true) && starts_part) gathered_.append(style_.separator);
  flush();
  queue_.push(sink_, BlockQueue::Action::write, std::move(block));
}

void OutputFile::flush() {
  if (!gathered_.empty()) queue_.push(sink_, BlockQueue::Action::compress, std::move(gathered_));
}

void OutputFile::flush_page() {
  if (pager_) pager_->flush(gathered_);
  flush();
}

void OutputFile::close() {
  if (pager_) pager_->flush(gathered_);
  gathered_.append(style_.footer);
  flush();
  queue_.push(sink_, BlockQueue::Action::close);
}

}  // namespace wring
