// Builders for the outbox's requests, and the subscription.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "client/stream.h"
#include "inkwell/v1/outbox.pb.h"

namespace inkwell {

// Once the daemon has answered it, it outlasts restarts, however long, and goes on after the last
// message read. It ends when it is cancelled, its deadline passes or its cursor is refused. It may
// outlive the client.
using Subscription = std::unique_ptr<Stream<v1::SubscribeResponse>>;

inline v1::Envelope EnvelopeOf(std::string_view emission_id, std::string_view type,
                               std::string_view payload) {
  v1::Envelope envelope;
  envelope.set_emission_id(emission_id);
  envelope.set_type(type);
  envelope.set_payload(payload);
  return envelope;
}

inline v1::SubscribeRequest AfterCursor(uint64_t sequence, std::string_view epoch = {}) {
  v1::SubscribeRequest request;
  request.set_after_sequence(sequence);
  request.set_epoch(epoch);
  return request;
}

inline v1::SubscribeRequest AsConsumer(std::string_view consumer) {
  v1::SubscribeRequest request;
  request.set_consumer(consumer);
  return request;
}

// Says that `consumer` has handled all of `page`.
inline v1::AcknowledgeRequest Acknowledgment(std::string_view consumer,
                                             const v1::SubscribeResponse& page) {
  v1::AcknowledgeRequest request;
  request.set_consumer(consumer);
  request.set_sequence(page.cursor());
  request.set_epoch(page.epoch());
  return request;
}

}  // namespace inkwell
