#include "storage/transitions/fingerprint.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "base/sha256.h"

namespace inkwell::storage {
namespace {

// Appends each part as "<length>:<bytes>", and a number as its decimal digits.
template <typename... Parts>
void AddParts(std::string& out, const Parts&... parts) {
  const auto add = [&](const absl::AlphaNum& part) {
    absl::StrAppend(&out, part.size(), ":", part);
  };
  (add(parts), ...);
}

std::string ContentOf(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return absl::StrCat(value.integer());
    case v1::Value::kReal:
      return absl::StrCat(std::bit_cast<uint64_t>(value.real()));
    case v1::Value::kBoolean:
      return value.boolean() ? "1" : "0";
    case v1::Value::kText:
      return value.text();
    case v1::Value::kBlob:
      return value.blob();
    case v1::Value::kDecimal:
      return value.decimal();
    case v1::Value::kGuid:
      return value.guid();
    case v1::Value::kDate:
      return value.date();
    case v1::Value::kInstant:
      return value.instant();
    case v1::Value::kLocalTime:
      return value.local_time();
    case v1::Value::kMalformedText:
      return value.malformed_text();
    case v1::Value::kNull:
    case v1::Value::KIND_NOT_SET:
      break;
  }
  return "";
}

std::string EncodeOutcome(const v1::CommitTransitionRequest& commit) {
  const v1::Entity& entity = commit.write().entity();
  std::vector<std::pair<std::string_view, const v1::Value*>> fields;
  fields.reserve(entity.fields().size());
  for (const auto& [name, value] : entity.fields()) fields.emplace_back(name, &value);
  std::ranges::sort(fields);

  std::string out;
  AddParts(out, entity.version(), fields.size());
  for (const auto& [name, value] : fields) {
    AddParts(out, name, static_cast<int>(value->kind_case()), ContentOf(*value));
  }
  AddParts(out, static_cast<int>(commit.decision()), commit.result());
  return out;
}

std::string FingerprintOf(std::string_view encoded) {
  return absl::StrCat("inkwell-sha256-v1:", Sha256Hex(encoded));
}

}  // namespace

std::string OccurrenceKey(const v1::Occurrence& occurrence) {
  std::string out;
  AddParts(out, occurrence.process_instance_id(), occurrence.process_attempt_id(),
           occurrence.activation(), occurrence.token(), occurrence.node(), occurrence.index());
  return out;
}

std::string IntentFingerprint(const v1::TransitionOperation& operation) {
  std::string out;
  AddParts(out, operation.authority_scope(), operation.definition(), operation.subject_type(),
           operation.subject_id(), operation.input());
  return FingerprintOf(out);
}

std::string RequestFingerprint(std::string_view occurrence_key, std::string_view intent) {
  std::string out(occurrence_key);
  AddParts(out, intent);
  return FingerprintOf(out);
}

std::string CommitFingerprint(std::string_view request, const v1::CommitTransitionRequest& commit) {
  std::string out = EncodeOutcome(commit);
  AddParts(out, request, static_cast<int>(commit.write().subject_condition()),
           commit.write().expected_token(), commit.envelopes().size());
  for (const v1::Envelope& envelope : commit.envelopes()) {
    AddParts(out, envelope.emission_id(), envelope.type(), envelope.payload());
  }
  AddParts(out, commit.guarantee_demands(), commit.evidence());
  return FingerprintOf(out);
}

bool SameOutcome(const v1::CommitTransitionRequest& a, const v1::CommitTransitionRequest& b) {
  return EncodeOutcome(a) == EncodeOutcome(b);
}

}  // namespace inkwell::storage
