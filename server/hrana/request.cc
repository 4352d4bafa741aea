#include "server/hrana/request.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "server/hrana/json_node.h"

namespace inkwell::server::hrana {
namespace {

namespace json = boost::json;

constexpr size_t kMaxNesting = 64;

constexpr std::array<std::string_view, 8> kRequestNames = {
    "execute",   "batch",     "sequence",       "describe",
    "store_sql", "close_sql", "get_autocommit", "close"};

// Counts all that it ever hands out, which stands for the requests that are made from it too.
class ChargedMemory final : public boost::container::pmr::memory_resource {
 public:
  explicit ChargedMemory(Charge& charge) : charge_(charge) {}

 private:
  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    if (absl::Status room = charge_.TrySet(charge_.bytes() + bytes); !room.ok()) {
      throw absl::BadStatusOrAccess(std::move(room));
    }
    return ::operator new(bytes);
  }
  void do_deallocate(void* block, size_t /*bytes*/, size_t /*alignment*/) override {
    ::operator delete(block);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Charge& charge_;
};

absl::Status ReadValue(const JsonNode& node, v1::Value& value) {
  enum Type : size_t { kNull, kInteger, kFloat, kText, kBlob };
  static constexpr std::string_view kTypes[] = {"null", "integer", "float", "text", "blob"};
  ABSL_ASSIGN_OR_RETURN(const size_t type, node["type"].OneOf(kTypes));
  const JsonNode content = node[type == kBlob ? "base64" : "value"];
  if (type == kNull) {
    value.set_null({});
  } else if (type == kFloat) {
    ABSL_ASSIGN_OR_RETURN(const double real, content.Number());
    value.set_real(real);
  } else {
    ABSL_ASSIGN_OR_RETURN(const std::string_view text, content.Text());
    if (type == kText) {
      value.set_text(text);
    } else if (type == kBlob) {
      if (!absl::Base64Unescape(text, value.mutable_blob())) return content.MustBe("in base64");
    } else {
      int64_t integer = 0;
      if (!absl::SimpleAtoi(text, &integer)) return content.MustBe("a 64-bit integer");
      value.set_integer(integer);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadSqlId(const JsonNode& node, Step& step) {
  ABSL_ASSIGN_OR_RETURN(step.sql_id, node["sql_id"].Int32());
  return absl::OkStatus();
}

absl::Status ReadSqlText(const JsonNode& node, Step& step) {
  ABSL_ASSIGN_OR_RETURN(const std::string_view sql, node["sql"].Text());
  step.sql = SqlText(std::string(sql));
  return absl::OkStatus();
}

absl::Status ReadSql(const JsonNode& node, Step& step) {
  if (!node["sql_id"]) return ReadSqlText(node, step);
  return node["sql"] ? node["sql"].MustBe("left out beside sql_id") : ReadSqlId(node, step);
}

absl::Status ReadStatement(const JsonNode& node, Step& step) {
  ABSL_RETURN_IF_ERROR(ReadSql(node, step));
  if (const JsonNode args = node["args"]) {
    ABSL_RETURN_IF_ERROR(
        args.ForEach([&](const JsonNode& arg) { return ReadValue(arg, *step.values.add_args()); }));
  }
  if (const JsonNode args = node["named_args"]) {
    ABSL_RETURN_IF_ERROR(args.ForEach([&](const JsonNode& arg) -> absl::Status {
      v1::Binding& binding = *step.values.add_bindings();
      ABSL_ASSIGN_OR_RETURN(*binding.mutable_name(), arg["name"].Text());
      return ReadValue(arg["value"], *binding.mutable_value());
    }));
  }
  if (const JsonNode want_rows = node["want_rows"]) {
    ABSL_ASSIGN_OR_RETURN(step.want_rows, want_rows.Boolean());
  }
  return absl::OkStatus();
}

absl::Status ReadCondition(const JsonNode& node, size_t earlier_steps, Condition& condition) {
  using enum Condition::Kind;
  static constexpr std::string_view kTypes[] = {"and", "or", "not", "ok", "error", "is_autocommit"};
  ABSL_ASSIGN_OR_RETURN(const size_t type, node["type"].OneOf(kTypes));
  condition.kind = static_cast<Condition::Kind>(type);
  const auto read_part = [&](const JsonNode& part) {
    return ReadCondition(part, earlier_steps, condition.parts.emplace_back());
  };
  if (condition.kind == kNot) return read_part(node["cond"]);
  if (condition.kind == kAnd || condition.kind == kOr) return node["conds"].ForEach(read_part);
  if (condition.kind == kIsAutocommit) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(condition.step, node["step"].Int32());
  if (condition.step < earlier_steps) return absl::OkStatus();
  return node["step"].MustBe("the index of an earlier step");
}

absl::Status ReadBatch(const JsonNode& batch, std::vector<Step>& steps) {
  return batch["steps"].ForEach([&](const JsonNode& node) -> absl::Status {
    Step& step = steps.emplace_back();
    if (const JsonNode condition = node["condition"]) {
      ABSL_RETURN_IF_ERROR(ReadCondition(condition, steps.size() - 1, step.condition));
    }
    return ReadStatement(node["stmt"], step);
  });
}

absl::Status ReadRequest(const JsonNode& node, Request& request) {
  using enum Request::Kind;
  ABSL_ASSIGN_OR_RETURN(const size_t type, node["type"].OneOf(kRequestNames));
  request.kind = static_cast<Request::Kind>(type);
  if (request.kind == kBatch) return ReadBatch(node["batch"], request.steps);
  if (request.kind == kGetAutocommit || request.kind == kClose) return absl::OkStatus();
  Step& step = request.steps.emplace_back();
  if (request.kind == kExecute) return ReadStatement(node["stmt"], step);
  if (request.kind == kSequence || request.kind == kDescribe) return ReadSql(node, step);
  ABSL_RETURN_IF_ERROR(ReadSqlId(node, step));
  return request.kind == kStoreSql ? ReadSqlText(node, step) : absl::OkStatus();
}

absl::StatusOr<Body> ReadBody(const JsonNode& root, Body::Form form) {
  Body body;
  if (const JsonNode baton = root["baton"]) {
    ABSL_ASSIGN_OR_RETURN(body.baton, baton.Text());
  }
  ABSL_RETURN_IF_ERROR(
      form == Body::Form::kCursor
          ? ReadBatch(root["batch"], body.requests.emplace_back(Request::Kind::kBatch).steps)
          : root["requests"].ForEach([&](const JsonNode& request) {
              return ReadRequest(request, body.requests.emplace_back());
            }));
  return body;
}

}  // namespace

std::string_view NameOf(Request::Kind kind) { return kRequestNames[static_cast<size_t>(kind)]; }

absl::StatusOr<Body> Body::Parse(std::string_view text, Form form, Charge& memory) try {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  ChargedMemory charged(memory);
  unsigned char first_values[4096];
  unsigned char first_stack[1024];
  json::monotonic_resource values(first_values, &charged);
  json::parser parser(&charged,
                      {.max_depth = kMaxNesting, .numbers = json::number_precision::precise},
                      first_stack);
  parser.reset(&values);
  boost::system::error_code error;
  const size_t read = parser.write(text.data(), text.size(), error);
  if (error) {
    return storage::kInvalidRequest("the body is not JSON in UTF-8, nested at most ", kMaxNesting,
                                    " deep: ", error.message(), " at byte ", read);
  }
  const json::value root = parser.release();
  return ReadBody(JsonNode(root), form);
} catch (const absl::BadStatusOrAccess& no_room) {
  return no_room.status();
}

}  // namespace inkwell::server::hrana
