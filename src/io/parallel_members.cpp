#include "io/parallel_members.h"

#include <algorithm>
#include <atomic>

#include "base/settings.h"
#include "io/spare_memory.h"

namespace wring {
namespace {

constexpr size_t kLargestMember = 4 * kMiB;
constexpr size_t kOutputPerJob = 512 * kKiB;
// For all streams together, so that a streaming run stays small whatever the budget.
constexpr size_t kMostMemory = 46 * kMiB;

std::atomic<size_t> memory_in_use = 0;
std::atomic<size_t> helpers_in_use = 0;

}  // namespace

class ParallelMembers::Allowance {
 public:
  ~Allowance() { memory_in_use -= memory_.size(); }

  [[nodiscard]] bool raise_to(size_t size) {
    const size_t more = size - std::min(size, memory_.size());
    if (more > 0 && (memory_in_use + more > kMostMemory || !memory_.try_grow(more))) return false;
    memory_in_use += more;
    return true;
  }

 private:
  SpareMemory memory_;
};

struct ParallelMembers::Job {
  enum class State { waiting, running, succeeded, failed };

  // Whether the input was a whole number of good members.
  bool decode(const Container& codec, std::unique_ptr<Decoder>& decoder) {
    if (!decoder) decoder = codec.make_decoder();
    std::string_view rest = input.view();
    output.clear();
    for (bool between_members = true; !between_members || !rest.empty();) {
      if (between_members && codec.starts(rest) != Match::yes) return false;
      const size_t step = std::max(expected_size, output.size() + 128 * kKiB) - output.size();
      const size_t end = output.size() + step;
      if (!allowance.raise_to(input.size() + end + std::min(end, decoder->window_size()))) return false;
      std::span<char> room(output.prepare(step), step);
      const size_t input_before = rest.size();
      between_members = decoder->decode(rest, room);
      output.commit(room.data());
      if (!between_members && room.size() == step && rest.size() == input_before) return false;
    }
    return true;
  }

  Allowance allowance;
  Buffer input;
  Buffer output;
  size_t expected_size = 0;
  size_t taken = 0;
  State state = State::waiting;
};

ParallelMembers::ParallelMembers(Lookahead& in, const Container& codec)
    : in_(in), codec_(codec), dispatching_(worker_count() > 1), look_ahead_(std::make_unique<Allowance>()) {}

ParallelMembers::~ParallelMembers() { give_up(); }

bool ParallelMembers::read(std::span<char>& room) {
  if (jobs_.empty() || jobs_.front()->taken == 0) {
    while (dispatching_ && jobs_.size() < 2 * worker_count() && dispatch()) {
    }
    if (!jobs_.empty()) wait_for_first_job();
    if (jobs_.empty() ? !dispatching_ : jobs_.front()->state == Job::State::failed) give_up();
    if (jobs_.empty()) return false;
  }
  Job& job = *jobs_.front();
  const size_t size = job.output.view().copy(room.data(), room.size(), job.taken);
  room = room.subspan(size);
  job.taken += size;
  if (job.taken == job.output.size()) {
    in_.consume(job.input.size());
    dispatched_ -= job.input.size();
    if (!job.output.empty()) {
      expansion_ = static_cast<double>(job.output.size()) / static_cast<double>(job.input.size());
    }
    const std::lock_guard lock(mutex_);
    idle_jobs_.push_back(std::move(jobs_.front()));
    jobs_.pop_front();
  }
  return true;
}

bool ParallelMembers::dispatch() {
  // Reading further ahead would be in vain, and take the memory that the running jobs may still need.
  if (idle_jobs_.empty() && !jobs_.empty() && memory_in_use + jobs_.back()->input.size() * 8 > kMostMemory) {
    return false;
  }
  const size_t size = measure_job();
  // A lone member gains nothing from being copied.
  if (size == 0 || (jobs_.empty() && size == in_.buffered().size() && !look_further())) return false;
  if (idle_jobs_.empty()) idle_jobs_.push_back(std::make_unique<Job>());
  Job& job = *idle_jobs_.back();
  job.expected_size = static_cast<size_t>(static_cast<double>(size) * expansion_ * 1.1);
  if (!job.allowance.raise_to(size + job.expected_size * 5 / 4)) {
    dispatching_ = !jobs_.empty();
    return false;
  }
  job.input.clear();
  job.input.append(in_.buffered().substr(dispatched_, size));
  job.taken = 0;
  job.state = Job::State::waiting;
  dispatched_ += size;

  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(idle_jobs_.back()));
  idle_jobs_.pop_back();
  if (helpers_.size() + 1 < jobs_.size() && helpers_in_use + 1 < worker_count()) {
    helpers_.emplace_back([this] {
      std::unique_ptr<Decoder> decoder;
      std::unique_lock helper_lock(mutex_);
      while (!stopping_) {
        if (!run_one_job(helper_lock, decoder)) changed_.wait(helper_lock);
      }
    });
    ++helpers_in_use;
  }
  changed_.notify_all();
  return true;
}

// The size of the next few whole members, or 0.
size_t ParallelMembers::measure_job() {
  size_t size = 0;
  while (static_cast<double>(size) * expansion_ < kOutputPerJob) {
    const std::string_view rest = in_.buffered().substr(dispatched_ + size);
    const size_t member = codec_.starts(rest) == Match::no ? 0 : codec_.member_size(rest);
    if (member > 0 && member <= rest.size()) {
      size += member;
    } else if (member == 0 || rest.size() >= kLargestMember) {
      dispatching_ = false;
      break;
    } else if (!look_further()) {
      break;
    }
  }
  return size;
}

bool ParallelMembers::look_further() {
  const size_t undispatched = in_.buffered().size() - dispatched_;
  const size_t step = std::clamp(undispatched, 128 * kKiB, kMiB);
  // The buffer also holds consumed bytes, up to as many again.
  if (!in_.can_fill() || !look_ahead_->raise_to(in_.buffered().size() + dispatched_ + step)) return false;
  try {
    return in_.fill(step);
  } catch (const Error&) {
    dispatching_ = false;  // The caller meets the error again, after the bytes before it.
    return false;
  }
}

void ParallelMembers::wait_for_first_job() {
  std::unique_lock lock(mutex_);
  while (jobs_.front()->state <= Job::State::running) {
    if (!run_one_job(lock, decoder_)) changed_.wait(lock);
  }
}

bool ParallelMembers::run_one_job(std::unique_lock<std::mutex>& lock, std::unique_ptr<Decoder>& decoder) {
  const auto found = std::ranges::find(jobs_, Job::State::waiting, &Job::state);
  if (found == jobs_.end()) return false;
  Job& job = **found;
  job.state = Job::State::running;
  lock.unlock();
  bool succeeded = false;
  try {
    succeeded = job.decode(codec_, decoder);
  } catch (const std::exception&) {
    succeeded = false;
  }
  if (!succeeded) decoder.reset();  // It may be in the middle of a member.
  lock.lock();
  job.state = succeeded ? Job::State::succeeded : Job::State::failed;
  changed_.notify_all();
  return true;
}

void ParallelMembers::give_up() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
  helpers_in_use -= helpers_.size();
  helpers_.clear();
  jobs_.clear();
  idle_jobs_.clear();
  decoder_.reset();
  look_ahead_.reset();
  dispatching_ = false;
}

}  // namespace wring
