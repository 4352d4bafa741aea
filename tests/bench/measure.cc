#include "tests/bench/measure.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "tests/support/daemon.h"

namespace inkwell::bench {
namespace {

// Tries every form, then the three best again for longer, so that one noisy trial decides nothing.
absl::StatusOr<Form> Fastest(std::vector<Form> forms, Seconds run_time) {
  for (const auto& [keep, time] : {std::pair(3UZ, run_time / 5), std::pair(1UZ, run_time / 2)}) {
    if (forms.size() <= keep) continue;
    std::multimap<double, Form, std::greater<>> by_rate;
    for (Form& form : forms) {
      ABSL_ASSIGN_OR_RETURN(const Sample sample, form.run(time));
      by_rate.emplace(sample.rate, std::move(form));
    }
    forms.assign_range(by_rate | std::views::values | std::views::take(keep));
  }
  return forms.front();
}

}  // namespace

double Series::Median(double Sample::* field) const {
  auto values = samples | std::views::transform(field) | std::ranges::to<std::vector>();
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double Series::Spread() const {
  const auto [lowest, highest] = std::ranges::minmax(samples, {}, &Sample::rate);
  return (highest.rate - lowest.rate) / Median(&Sample::rate);
}

absl::StatusOr<Measurement> Measure(Workload& workload, const Plan& plan,
                                    const PostgresServer& server) {
  test::Daemon daemon(plan.daemon);
  ABSL_RETURN_IF_ERROR(daemon.Start());
  InkwellDatabase inkwell(daemon.address());
  ABSL_ASSIGN_OR_RETURN(PgConnection connection, PgConnection::Open(server));
  PostgresDatabase postgres(server, std::move(connection));
  ABSL_RETURN_IF_ERROR(postgres.Run("DROP SCHEMA public CASCADE; CREATE SCHEMA public"));
  for (Database* database : std::initializer_list<Database*>{&inkwell, &postgres}) {
    ABSL_RETURN_IF_ERROR(workload.Load(*database));
    ABSL_RETURN_IF_ERROR(database->Settle());
  }

  const Seconds time(plan.seconds);
  Measurement result;
  std::vector<std::pair<Form, Series*>> turns;
  turns.emplace_back(
      Form{"default flags", std::bind_front(&Workload::RunInkwell, &workload, std::ref(inkwell))},
      &result.inkwell);
  ABSL_ASSIGN_OR_RETURN(Form fastest, Fastest(workload.PostgresForms(postgres), time));
  turns.emplace_back(std::move(fastest), &result.postgres);
  if (std::vector<Form> forms = workload.BaselineForms(inkwell); !forms.empty()) {
    ABSL_ASSIGN_OR_RETURN(Form baseline, Fastest(std::move(forms), time));
    turns.emplace_back(std::move(baseline), &result.baseline.emplace());
  }

  for (const auto& [form, series] : turns) {
    series->form = form.name;
    ABSL_RETURN_IF_ERROR(form.run(time / 5).status());  // Warms the caches.
  }
  for (int run = 0; run < plan.runs; ++run) {
    for (const auto& [form, series] : turns) {
      ABSL_ASSIGN_OR_RETURN(series->samples.emplace_back(), form.run(time));
    }
  }
  result.peak_resident_bytes = daemon.PeakResidentBytes();
  return result;
}

}  // namespace inkwell::bench
