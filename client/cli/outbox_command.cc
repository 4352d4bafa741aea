// inkwell outbox: follows the outbox, and looks after its consumers and its size.
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "client/cli/command.h"
#include "client/cli/printing/value_text.h"

namespace inkwell::cli {
namespace {

struct OutboxArguments {
  std::optional<std::string> sequence;
  std::optional<std::string> consumer;
  std::optional<std::string> age;
  std::string epoch;
  bool only_new = false;
  bool no_follow = false;
};

// CLI11 would read "010" as octal.
absl::StatusOr<uint64_t> ParseSequence(const std::string& text) {
  uint64_t sequence = 0;
  if (absl::SimpleAtoi(text, &sequence)) return sequence;
  return kBadArgument("a sequence is a whole number, 0 or more, not '", text, "'");
}

// A page cannot line its columns up with pages to come, so the plain form has tabs and no header.
absl::Status PrintEnvelopes(const v1::SubscribeResponse& page, Output& output) {
  v1::StatementResult report = NewReport({"sequence", "emission_id", "type", "payload"});
  for (const v1::OutboxEntry& entry : page.entries()) {
    for (const v1::Envelope& envelope : entry.envelopes()) {
      v1::Row& row = *report.add_rows() =
          BatchRow(static_cast<int64_t>(entry.sequence()), envelope.emission_id(), envelope.type());
      const std::string& payload = envelope.payload();
      IsUtf8(payload) ? row.add_values()->set_text(payload) : row.add_values()->set_blob(payload);
    }
  }
  if (!output.is_for_people()) return output.Print(report);
  const auto append = [](std::string* line, const v1::Value& value) {
    *line += Printable(ValueText(value));
  };
  for (const v1::Row& row : report.rows()) {
    ABSL_RETURN_IF_ERROR(WriteStdout(absl::StrJoin(row.values(), "\t", append) + "\n"));
  }
  return absl::OkStatus();
}

absl::Status OutboxTail(const OutboxArguments& arguments, Session& session) {
  v1::SubscribeRequest request;
  request.set_epoch(arguments.epoch);
  if (arguments.sequence) {
    ABSL_ASSIGN_OR_RETURN(const uint64_t after, ParseSequence(*arguments.sequence));
    request.set_after_sequence(after);
  }
  if (arguments.consumer) request.set_consumer(*arguments.consumer);
  if (arguments.only_new) request.set_only_new(true);
  const Subscription subscription = session.client.Subscribe(request, session.call);
  for (v1::SubscribeResponse page; subscription->Read(page);) {
    ABSL_RETURN_IF_ERROR(PrintEnvelopes(page, session.output));
    ABSL_RETURN_IF_ERROR(FlushStdout());
    if (arguments.consumer && !page.entries().empty()) {
      ABSL_RETURN_IF_ERROR(
          session.client.Acknowledge(Acknowledgment(*arguments.consumer, page), session.call));
    }
    if (arguments.no_follow && page.caught_up()) break;
  }
  return subscription->status();
}

absl::Status OutboxConsumers(const OutboxArguments& /*arguments*/, Session& session) {
  ABSL_ASSIGN_OR_RETURN(const auto listed, session.client.ListConsumers(session.call));
  v1::StatementResult report = NewReport({"consumer", "sequence", "lag", "epoch"});
  for (const v1::Consumer& consumer : listed.consumers()) {
    *report.add_rows() = BatchRow(consumer.name(), static_cast<int64_t>(consumer.sequence()),
                                  static_cast<int64_t>(consumer.lag()), listed.epoch());
  }
  return session.output.Print(report);
}

absl::Status OutboxDeleteConsumer(const OutboxArguments& arguments, Session& session) {
  return session.client.DeleteConsumer(arguments.consumer.value_or(""), session.call);
}

absl::Status OutboxPrune(const OutboxArguments& arguments, Session& session) {
  v1::PruneOutboxRequest request;
  if (arguments.sequence) {
    ABSL_ASSIGN_OR_RETURN(const uint64_t through, ParseSequence(*arguments.sequence));
    request.set_through_sequence(through);
  }
  if (arguments.age) {
    absl::Duration age;
    if (!absl::ParseDuration(*arguments.age, &age) || age < absl::ZeroDuration()) {
      return kBadArgument("--older-than takes a duration such as 30m or 720h, not '",
                          *arguments.age, "'");
    }
    request.set_older_than_ms(absl::ToInt64Milliseconds(age));
  }
  ABSL_ASSIGN_OR_RETURN(const auto pruned, session.client.PruneOutbox(request, session.call));
  v1::StatementResult report = NewReport({"pruned_through", "held_by"});
  *report.add_rows() = BatchRow(static_cast<int64_t>(pruned.pruned_through()), pruned.held_by());
  return session.output.Print(report);
}

}  // namespace

void AddOutboxCommand(Commands& commands, CLI::App& app) {
  CLI::App& outbox = *app.add_subcommand("outbox", "Follow and prune the outbox");
  const auto arguments = std::make_shared<OutboxArguments>();
  const auto add = [&](const std::string& name, const std::string& description,
                       absl::Status (*run)(const OutboxArguments&, Session&)) -> CLI::App& {
    return commands.Add(outbox, name, description,
                        [=](Session& session) { return run(*arguments, session); });
  };
  CLI::App& tail = add("tail", "Print the envelopes, then each new one as it commits", OutboxTail);
  CLI::Option* after =
      tail.add_option("--after", arguments->sequence, "Start after this entry, not at the oldest")
          ->type_name("SEQUENCE");
  tail.add_option("--epoch", arguments->epoch, "Fail unless this is still the outbox's epoch")
      ->type_name("EPOCH");
  CLI::Option* consumer =
      tail.add_option("--consumer", arguments->consumer, "Start at its cursor, and acknowledge")
          ->type_name("NAME")
          ->excludes(after);
  tail.add_flag("--new", arguments->only_new, "Start after the newest entry")
      ->excludes(after, consumer);
  tail.add_flag("--no-follow", arguments->no_follow, "Stop at the newest entry");

  add("consumers", "List the named consumers and their lag", OutboxConsumers);
  add("delete-consumer", "Forget a consumer, which then holds no entries", OutboxDeleteConsumer)
      .add_option("consumer", arguments->consumer, "Its name")
      ->type_name("NAME")
      ->required();
  CLI::App& prune =
      add("prune", "Remove the entries that every named consumer has acknowledged", OutboxPrune);
  prune.add_option("--through", arguments->sequence, "Stop at this entry")->type_name("SEQUENCE");
  prune
      .add_option("--older-than", arguments->age,
                  "Only those of this age, and their emission ids too")
      ->type_name("DURATION");
}

}  // namespace inkwell::cli
