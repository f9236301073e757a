#pragma once

#include "io/input.h"
#include "steps/read/request.h"

namespace wring {

// One path or command of a read.
struct ReadInput {
  InputSpec spec;
  std::string name;
  std::shared_ptr<Input> opened;  // A pipe, until it is first used.
  bool is_pipe = false;           // So it can be read only once.
  Place place = kNowhere;

  std::shared_ptr<Input> take() { return opened ? std::move(opened) : open_input(spec); }
  uint64_t stored_size() const;
};

// Expands globs and opens every input, without waiting for any.
std::vector<ReadInput> open_inputs(const ReadRequest& request);

// Runs of digits compare by value, so that part-2 comes before part-10.
bool is_naturally_before(std::string_view a, std::string_view b);

}  // namespace wring
