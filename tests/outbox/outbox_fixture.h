#pragma once

#include <absl/strings/str_join.h>

#include "tests/support/fixture.h"

namespace inkwell::test {

// Each entry is its sequence, ":" and its emission ids joined by ",".
inline Lines EntryLines(const google::protobuf::RepeatedPtrField<v1::OutboxEntry>& entries) {
  Lines lines;
  for (const v1::OutboxEntry& entry : entries) {
    const auto id = [](std::string* out, const v1::Envelope& each) { *out += each.emission_id(); };
    lines.push_back(absl::StrCat(entry.sequence(), ":", absl::StrJoin(entry.envelopes(), ",", id)));
  }
  return lines;
}

// Reads whole messages until there are at least `count` entries, or the subscription ends.
inline Lines Take(const Subscription& subscription, size_t count) {
  Lines lines;
  for (v1::SubscribeResponse page; lines.size() < count && subscription->Read(page);) {
    lines.append_range(EntryLines(page.entries()));
  }
  return lines;
}

inline absl::StatusOr<v1::SubscribeResponse> NextPage(const Subscription& subscription) {
  v1::SubscribeResponse page;
  if (subscription->Read(page)) return page;
  return subscription->status();
}

inline v1::Envelope Event(std::string_view id) { return EnvelopeOf(id, "event", ""); }

inline v1::ExecuteRequest Emitting(const Lines& ids, v1::ExecuteRequest request = {}) {
  for (const std::string& id : ids) *request.add_emit() = Event(id);
  return request;
}

inline v1::AcknowledgeRequest Ack(std::string_view consumer, uint64_t sequence,
                                  std::string_view epoch = "") {
  v1::AcknowledgeRequest request;
  request.set_consumer(consumer);
  request.set_sequence(sequence);
  request.set_epoch(epoch);
  return request;
}

class OutboxTest : public DaemonTest {
 protected:
  // One entry for each id.
  void EmitEach(const Lines& ids) {
    for (const std::string& id : ids) ASSERT_OK(client().Execute(Emitting({id})));
  }

  // That many entries, with the ids "0", "1" and so on.
  void EmitMany(int count, size_t payload_size = 0) {
    for (int i = 0; i < count; ++i) {
      v1::ExecuteRequest request;
      *request.add_emit() = EnvelopeOf(absl::StrCat(i), "event", std::string(payload_size, 'x'));
      if (i % 100 != 99 && i + 1 < count && payload_size == 0) {
        client().Execute(request, [](const auto& response) { EXPECT_OK(response); });
      } else {
        ASSERT_OK(client().Execute(request));
      }
    }
  }

  absl::StatusOr<v1::ReadOutboxResponse> Page(uint64_t after, uint32_t max_commits = 0,
                                              std::string_view epoch = "") {
    v1::ReadOutboxRequest request;
    request.set_after_sequence(after);
    request.set_max_commits(max_commits);
    request.set_epoch(epoch);
    return client().ReadOutbox(request);
  }

  Lines Entries(uint64_t after = 0, uint32_t max_commits = 0) {
    const auto page = Page(after, max_commits);
    EXPECT_OK(page);
    return page.ok() ? EntryLines(page->entries()) : Lines{};
  }

  // Each is "name|sequence|lag".
  Lines Consumers() {
    Lines lines;
    const v1::ListConsumersResponse listed = client().ListConsumers().value();
    for (const v1::Consumer& each : listed.consumers()) {
      lines.push_back(absl::StrCat(each.name(), "|", each.sequence(), "|", each.lag()));
    }
    return lines;
  }

  absl::StatusOr<v1::PruneOutboxResponse> Prune(uint64_t through) {
    v1::PruneOutboxRequest request;
    request.set_through_sequence(through);
    return client().PruneOutbox(request);
  }
};

}  // namespace inkwell::test
