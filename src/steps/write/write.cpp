// The write step. Records pass four stages, all run by the workers that bring them:
//   encode    in parallel, each worker its own batch, giving a Piece
//   Reorder   puts pieces in input order; the FileSet then deals them to files, which gather them into blocks
//   compress  in parallel again, in the BlockQueue
//   write     in order, by whichever worker finds the next block ready
// The serial stages mostly pass buffers on, so they cost little beyond write(2).
#include "steps/write.h"

#include <algorithm>
#include <thread>

#include "base/plan_memory.h"
#include "base/settings.h"
#include "steps/write/file_set.h"
#include "steps/write/part_file.h"
#include "steps/write/reorder.h"

namespace wring {
namespace {

// How long a terminal's table waits for more records to align with those it has.
constexpr std::chrono::milliseconds kTableDelay(150);

struct OpenedWrite {
  WriteSpec spec;
  Destination destination = {};
};

class Write : public WriteOperator {
 public:
  Write(std::shared_ptr<const OpenedWrite> opened, const Binding& binding)
      : opened_(std::move(opened)),
        spec_(opened_->spec),
        destination_(opened_->destination),
        memory_(binding.memory),
        queue_(spec_.compression),
        reorder_([this](Piece& piece) { commit(piece); }) {
    schema_ = binding.input;
    for (const ast::Name& name : spec_.pattern.columns()) {
      key_columns_.push_back(schema_.index_of(name.text, name.span));
    }
    if (schema_.size() > 0) encoder_ = spec_.make_encoder(schema_);
    paged_ = encoder_ && encoder_->pager();
    files_.emplace(spec_, destination_, encoder_.get(), queue_, memory_);
  }

  Needs prune(const Needs& later) override {
    return {std::vector<bool>(schema_.size(), true), later.places || (encoder_ && encoder_->can_fail())};
  }

  bool wants_more() const override { return !abandoned() || out_->wants_more(); }

  void consume(const Batch& batch, Worker& worker) override {
    Batch valid = batch;
    submit(valid, worker);
    // Compressing comes last where it can, so that later steps that go in order need not wait for it.
    const bool streams = destination_.streams();
    if (streams) queue_.work(worker.index);
    out_->consume(valid, worker);
    // A file's latest block can wait for a worker that finds the input busy inflating.
    worker.take_on(queue_);
    queue_.work(worker.index, streams || destination_.sink == nullptr ? 0 : 1);
  }

  void finish(Driver& /*driver*/) override {
    table_timer_ = {};
    if (table_failure_) std::rethrow_exception(table_failure_);
    if (!reorder_.empty()) throw Error("internal error: some records never reached their output");
    files_->close();
    queue_.finish();
    if (destination_.part != nullptr) destination_.part->close();
  }

  std::string explain() const override {
    std::string text =
        fmt::format("{}, {} in parallel", spec_.format->name,
                    spec_.compression.codec == Codec::none ? "encoded" : "encoded and compressed");
    if (paged_) text += ", aligned serially";
    if (spec_.splits()) text += spec_.splits_by_value() ? ", split by value" : ", split by amount";
    return text + ", written in order";
  }

  StepStats stats() const override { return {.bytes = queue_.bytes_written()}; }

  std::optional<std::string> why_not_distributable() const override {
    if (paged_) return "a table's widths depend on the records before";
    if (spec_.splits_by_amount()) return "where a part ends depends on all records before it";
    return std::nullopt;
  }

  void write_part(ByteSink& part) override {
    destination_ = {.part = &part};
    files_.emplace(spec_, destination_, encoder_.get(), queue_, memory_);
  }

  void append_part(const std::string& path) override {
    ++parts_appended_;
    Buffer block;
    read_part(path, block, [&](std::string_view key) {
      throw_if_cancelled();
      files_->add_compressed(key, std::move(block), parts_appended_);
      queue_.work(0);
      block = queue_.take_buffer();
    });
  }

 private:
  struct Local {
    std::unique_ptr<Encoder> encoder;
    size_t rows_per_piece = 64;
    bool failed = false;
  };

  bool abandoned() const { return destination_.sink != nullptr && destination_.sink->abandoned(); }

  // Cuts `batch` before a record that cannot be written. A batch that would encode to many times a block's
  // size, as after a join with wide records, goes in several pieces.
  void submit(Batch& batch, Worker& worker) {
    Local& local = locals_[worker];
    const bool wanted = encoder_ && !local.failed && !abandoned();
    for (size_t begin = 0;;) {
      const Arena::Scope scope(worker.arena);
      Piece piece;
      if (wanted && begin < batch.size) {
        const size_t count = std::min(batch.size - begin, local.rows_per_piece);
        Batch slice = batch.slice(begin, begin + count, worker.arena);
        on_valid_prefix(slice, [&] { encode(slice, piece, local, worker.arena); });
        begin += slice.size;
        if (slice.size < count) {
          batch.size = begin;
          batch.fault = slice.fault;
        }
      }
      const bool done = !wanted || begin == batch.size;
      piece.sequence = batch.sequence;
      piece.last = done && batch.last;
      piece.faulty = done && batch.fault;
      reorder_.submit(std::move(piece));
      if (done) break;
      queue_.work(worker.index);
    }
    if (!local.failed && !abandoned()) local.failed = worker.report_fault(batch);
  }

  void encode(const Batch& batch, Piece& piece, Local& local, Arena& arena) {
    if (!local.encoder) local.encoder = spec_.make_encoder(schema_);
    if (piece.bytes.capacity() == 0) piece.bytes = queue_.take_buffer();
    piece.bytes.clear();
    piece.records = batch.size;
    if (batch.size == 0) return;
    if (spec_.splits()) piece.ends.resize(batch.size * sizeof(size_t));
    local.encoder->encode(batch, piece.bytes, reinterpret_cast<size_t*>(piece.ends.data()), arena);
    if (!key_columns_.empty()) collect_keys(batch, piece.keys, arena);

    const size_t largest_piece = std::max(3 * settings().block_size, 256 * kKiB);
    local.rows_per_piece = largest_piece / (piece.bytes.size() / batch.size + 1) + 1;
  }

  void collect_keys(const Batch& batch, Buffer& keys, Arena& arena) const {
    auto** columns = arena.array<const Field*>(key_columns_.size());
    for (size_t i = 0; i < key_columns_.size(); ++i) columns[i] = batch.fields(key_columns_[i], arena);
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t i = 0; i < key_columns_.size(); ++i) {
        const Field& value = columns[i][row];
        char* to = store(keys.prepare(sizeof value.size + value.size), value.size);
        keys.commit(copy_padded(to, value.data, value.size));
      }
    }
  }

  // Once the output turns out not to be small: what gathers for a block, and what the allocator loses around
  // it.
  void charge_for_blocks(size_t bytes) {
    constexpr uint64_t kSmall = 128 * kKiB;
    const uint64_t before = std::exchange(committed_, committed_ + bytes);
    if (before >= kSmall || committed_ < kSmall) return;
    const size_t block_size = worthwhile_block_size(spec_.compression.codec);
    charge_output(block_size > 0 ? 2 * block_size + 800 * kKiB : kSmall);
  }

  void commit(Piece& piece) {
    charge_for_blocks(piece.bytes.size());
    const std::lock_guard lock(files_mutex_);
    if (!stopped_) files_->add(piece);
    if (piece.faulty) files_->flush();
    stopped_ = stopped_ || piece.faulty;
    queue_.recycle(std::move(piece.bytes));
    if (paged_ && spec_.encoder.terminal && piece.records > 0 && !table_timer_.joinable()) {
      table_timer_ = std::jthread([this](const std::stop_token& stop) { show_table_now_and_then(stop); });
    }
  }

  void show_table_now_and_then(const std::stop_token& stop) {
    std::condition_variable_any never;
    try {
      while (!stop.stop_requested()) {
        std::unique_lock lock(files_mutex_);
        never.wait_for(lock, stop, kTableDelay, [] { return false; });
        files_->flush();
        lock.unlock();
        queue_.work(0);
      }
    } catch (...) {
      table_failure_ = std::current_exception();
    }
  }

  std::shared_ptr<const OpenedWrite> opened_;
  const WriteSpec& spec_;
  Destination destination_;
  size_t memory_;
  std::vector<size_t> key_columns_;
  std::unique_ptr<Encoder> encoder_;  // Null if there are no columns, and so nothing to write.
  bool paged_ = false;
  PerWorker<Local> locals_;
  BlockQueue queue_;
  Reorder reorder_;
  std::mutex files_mutex_;
  std::optional<FileSet> files_;
  bool stopped_ = false;
  uint64_t committed_ = 0;
  uint32_t parts_appended_ = 0;
  std::exception_ptr table_failure_;
  std::jthread table_timer_;
};

Step make_step(WriteSpec spec) {
  const auto opened = std::make_shared<OpenedWrite>(OpenedWrite{std::move(spec)});
  Step step;
  step.holds_data = opened->spec.splits_by_value();
  step.writes = opened->spec.output.text;
  step.open = [opened](Outputs* outputs) {
    if (outputs == nullptr) return;
    if (opened->spec.splits()) {
      opened->destination.outputs = outputs;
    } else {
      opened->destination.sink = &outputs->open(opened->spec.output);
    }
  };
  step.bind = [opened](const Binding& binding) { return std::make_unique<Write>(opened, binding); };
  return step;
}

}  // namespace

Step parse_write(Parser& parser, const Invocation& invocation) {
  OutputSpec::Kind kind = OutputSpec::Kind::path;
  ast::Text target{"-", parser.span()};
  if (parser.accept("cmd")) {
    kind = OutputSpec::Kind::command;
    target = parser.command();
  } else if (!parser.at_end() && !parser.peek("=", 1)) {
    target = parser.text("a path in quotes");
    if (parser.peek("cmd"))
      throw ProgramError(parser.next_span(), "write takes a path or a command, not both");
  }
  return make_step(make_write_spec(kind, target, parser.options(write_options()), invocation));
}

Step plain_write(const std::optional<ast::Text>& path, const Invocation& invocation) {
  return make_step(
      make_write_spec(OutputSpec::Kind::path, path.value_or(ast::Text{"-", {}}), {}, invocation));
}

}  // namespace wring
