// In both sorters a payload is [place][left line's size][left line][right line], where a right record's left
// line is its stand-in.
#include "steps/join/sorted_join.h"

#include "exec/held_rows.h"
#include "exec/turnstile.h"
#include "io/spill_file.h"

namespace wring {
namespace {

// Parts of keys, padded.
constexpr char kKeyBytes[4 + kPadding] = "\0\1\xFF\xFF";
constexpr std::string_view kRightSide(kKeyBytes, 1);
constexpr std::string_view kLeftSide(kKeyBytes + 1, 1);
constexpr std::string_view kAfterAll(kKeyBytes + 2, 2);  // Greater than any ordinal's key.
constexpr std::string_view kNoPart = kRightSide.substr(1);

struct Payload {
  Place place;
  Field left;
  Field right;

  static Payload of(SortRecord record) {
    const std::string_view bytes = record.payload();
    const char* const text = bytes.data() + sizeof(Place) + sizeof(uint32_t);
    const auto left_size = load<uint32_t>(bytes.data() + sizeof(Place));
    return {load<Place>(bytes.data()),
            {text, left_size},
            {text + left_size, static_cast<size_t>(bytes.end() - text) - left_size}};
  }

  void add_to(SortLane& lane, std::string_view group, std::string_view major, std::string_view minor) const {
    const auto put = [](char* to, std::string_view part) {
      return copy_padded(to, part.data(), part.size());
    };
    char* const begin = lane.begin(group.size() + major.size() + minor.size() + sizeof place +
                                   sizeof left.size + left.size + right.size);
    char* const group_end = put(begin, group);
    char* const key_end = put(put(group_end, major), minor);
    lane.commit(group_end, key_end,
                put(put(store(store(key_end, place), left.size), left.view()), right.view()));
  }
};

// One key's right records, which are read again for each left record. A giant key's overflow to disk.
class RightGroup {
 public:
  explicit RightGroup(size_t memory) : memory_(memory) {}

  void add(SortRecord record) {
    if (!recent_.empty() && recent_.size() + record.bytes().size() > memory_) {
      stored_.emplace_back(file_.append(recent_.view()), recent_.size());
      recent_.clear();
    }
    recent_.append(record.bytes());
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    const auto visit_all = [&](const Buffer& records) {
      for (const char* at = records.data(); at != records.end(); at += SortRecord(at).bytes().size())
        visit(SortRecord(at));
    };
    for (const auto& [offset, size] : stored_) {
      loaded_.resize(size);
      file_.read_at(offset, loaded_.data(), size);
      visit_all(loaded_);
    }
    visit_all(recent_);
  }

  bool empty() const { return recent_.empty(); }
  void clear() {
    for (const auto& [offset, size] : stored_) file_.discard(offset, size);
    stored_.clear();
    recent_.clear();
  }

 private:
  size_t memory_;
  Buffer recent_;
  Buffer loaded_;
  SpillFile file_;
  std::vector<std::pair<uint64_t, size_t>> stored_;
};

std::string_view ordinal_of(SortRecord record) { return record.after_group().substr(1); }

}  // namespace

class SortedJoin::Matcher {
 public:
  explicit Matcher(const SortedJoin& join) : join_(join), right_(join.memory_ / 32) {}

  void take(std::span<const SortEntry> entries, SortLane& out) {
    for (size_t i = 0; i < entries.size(); ++i) {
      prefetch_ahead(entries, i);
      const SortRecord record = entries[i].record();
      if (groups_.rank(record) == 0) end_group(out);
      if (record.after_group()[0] == kLeftSide[0]) {
        take_left(record, out);
      } else if (join_.kind_.adds_columns || right_.empty()) {
        right_.add(record);
      }
    }
  }

  void end_group(SortLane& out) {
    if (!has_left_ && join_.kind_.keeps_lone_right) {
      right_.for_each(
          [&](SortRecord right) { Payload::of(right).add_to(out, kNoPart, kAfterAll, ordinal_of(right)); });
    }
    has_left_ = false;
    right_.clear();
  }

  uint64_t matched = 0;

 private:
  void take_left(SortRecord record, SortLane& out) {
    const JoinKind& kind = join_.kind_;
    Payload pair = Payload::of(record);
    has_left_ = true;
    matched += right_.empty() ? 0 : 1;
    if (right_.empty() || !kind.adds_columns) {
      pair.right = join_.pairing_.no_right();
      if (right_.empty() ? kind.keeps_lone_left : kind.keeps_matched)
        pair.add_to(out, kNoPart, ordinal_of(record), kNoPart);
      return;
    }
    right_.for_each([&](SortRecord right) {
      pair.right = Payload::of(right).right;
      pair.add_to(out, kNoPart, ordinal_of(record), ordinal_of(right));
    });
  }

  const SortedJoin& join_;
  GroupTracker groups_;
  RightGroup right_;
  bool has_left_ = false;
};

SortedJoin::SortedJoin(const JoinKind& kind, Pairing& pairing, size_t memory)
    : kind_(kind), pairing_(pairing), memory_(memory), by_key_(memory / 2), by_order_(memory / 16 * 7) {}

void SortedJoin::take_whole_share() {
  // Only lone right records without a key reach the other sorter before the match.
  if (!kind_.keeps_lone_right) by_key_.set_memory(memory_);
}

void SortedJoin::add_right(const RightRows& rows, Ordinal first, Worker& worker) {
  const Arena::Scope scope(worker.arena);
  const Field* groups = group_keys(rows.keys, rows.count, worker.arena);
  const Field* ordinals = OrdinalKeys(first).fields(rows.count, worker.arena);
  for (size_t i = 0; i < rows.count; ++i) {
    const Payload payload = kind_.keeps_lone_right ? Payload{rows.places[i], rows.stand_ins[i], rows.lines[i]}
                                                   : Payload{kNowhere, {}, rows.lines[i]};
    if (!rows.keys[i].missing()) {
      payload.add_to(by_key_.lane(worker.index), groups[i].view(), kRightSide, ordinals[i].view());
    } else if (kind_.keeps_lone_right) {
      payload.add_to(by_order_.lane(worker.index), kNoPart, kAfterAll, ordinals[i].view());
    }
  }
}

void SortedJoin::add_left(const Batch& left, const Field* keys, Ordinal first, Worker& worker) {
  const Field* groups = group_keys(keys, left.size, worker.arena);
  const Field* ordinals = OrdinalKeys(first).fields(left.size, worker.arena);
  const Field* lines = pairing_.left_lines(left, worker.arena);
  for (size_t i = 0; i < left.size; ++i) {
    if (keys[i].missing() && !kind_.keeps_lone_left) continue;
    Payload{left.place(i), lines[i], {}}.add_to(by_key_.lane(worker.index), groups[i].view(), kLeftSide,
                                                ordinals[i].view());
  }
}

// Only the keys at a morsel's edges, which may go on in its neighbours, wait for their turn.
uint64_t SortedJoin::match(Driver& driver) {
  Turnstile turnstile;
  by_key_.set_memory(memory_ / 2);
  Matcher at_edges(*this);
  std::atomic<uint64_t> matched = 0;
  by_key_.drain(driver, [&](const SortedMorsel& morsel, Worker& worker) {
    SortLane& out = by_order_.lane(worker.index);
    const GroupEdges groups = morsel.edges();
    in_order(turnstile, morsel.frame(), [&] {
      at_edges.take(groups.first, out);
      at_edges.take(groups.last, out);
      if (morsel.final) at_edges.end_group(out);
    });
    Matcher inside(*this);
    inside.take(groups.whole, out);
    inside.end_group(out);
    matched += inside.matched;
  });
  return matched + at_edges.matched;
}

void SortedJoin::emit(Driver& driver, Consumer& out, const std::exception_ptr& fault) {
  by_order_.set_memory(memory_);
  by_order_.drain(driver, out, [&](const SortedMorsel& morsel, Worker& worker) {
    Pairs pairs;
    for (size_t i = 0; i < morsel.entries.size(); ++i) {
      prefetch_ahead(morsel.entries, i);
      if (fault && morsel.entries[i].record().key().starts_with(kAfterAll)) break;
      const Payload pair = Payload::of(morsel.entries[i].record());
      pairs.add(pair.left, pair.right, pair.place);
      if (pairs.full()) pairing_.send(pairs, continued(morsel.frame()), out, worker);
    }
    Batch frame = morsel.frame();
    if (morsel.final) frame.fault = fault;
    pairing_.send(pairs, frame, out, worker);
  });
}

}  // namespace wring
