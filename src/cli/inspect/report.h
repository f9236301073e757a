#pragma once

#include "cli/inspect/advice.h"
#include "cli/inspect/sweep.h"

namespace wring::inspect {

// The report for people: what the stream is, each kind of trouble with its first places, and the fix.
class Report final : public Listener {
 public:
  Report(const Subject& subject, bool colour) : subject_(subject), colour_(colour) {}

  bool wants_places(const Tally& tally) const override;
  void hear(const Place& place) override;

  std::string text(const Totals& totals, const SubjectOptions& options, const InputSpec& input) const;

 private:
  std::string overview(const Totals& totals, const Verdict& verdict) const;
  std::string context(const Place& place) const;
  std::string explanation(const Place& place) const;
  std::string styled(std::string_view style, std::string_view text) const;

  const Subject& subject_;
  bool colour_;
  std::array<std::vector<std::string>, kKinds.size()> places_;
};

}  // namespace wring::inspect
