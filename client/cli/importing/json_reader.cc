#include "client/cli/importing/json_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace inkwell::cli {
namespace {

using Json = nlohmann::json;

// Takes the parser's events for one line.
class ObjectCollector final : public nlohmann::json_sax<Json> {
 public:
  ObjectCollector(Record& record, std::deque<std::string>& texts)
      : record_(record), texts_(texts) {}

  const std::string& fault() const { return fault_; }

  bool null() override { return Add("null", Field::Form::kNull); }
  bool boolean(bool value) override { return Add(value ? "true" : "false", Field::Form::kBoolean); }
  bool number_integer(int64_t value) override { return AddNumber(absl::StrCat(value)); }
  bool number_unsigned(uint64_t value) override { return AddNumber(absl::StrCat(value)); }
  bool number_float(double, const std::string& digits) override { return AddNumber(digits); }
  bool string(std::string& text) override {
    return Add(depth_ > 1 ? Json(text).dump() : std::move(text), Field::Form::kString);
  }
  bool binary(binary_t&) override { return false; }

  bool key(std::string& name) override {
    if (depth_ > 1) return Nest(Json(name).dump() + ":");
    record_.names.push_back(texts_.emplace_back(std::move(name)));
    return true;
  }
  bool start_object(size_t) override { return depth_++ == 0 || Nest("{"); }
  bool start_array(size_t) override { return depth_++ > 0 && Nest("["); }
  bool end_object() override { return Close('}'); }
  bool end_array() override { return Close(']'); }

  bool parse_error(size_t position, const std::string&, const Json::exception& error) override {
    const std::string_view cause = error.what();
    fault_ = absl::StrCat("the JSON is not valid at character ", position, ": ",
                          Excerpt(cause.substr(cause.find(": ") + 2)));
    return false;
  }

 private:
  bool AddNumber(std::string digits) { return Add(std::move(digits), Field::Form::kNumber); }

  bool Add(std::string text, Field::Form form) {
    if (depth_ != 1) return depth_ > 1 && Nest(text);
    record_.fields.push_back({texts_.emplace_back(std::move(text)), form});
    return true;
  }

  bool Nest(std::string_view text) {
    if (!nested_.empty() && !std::string_view("{[:").contains(nested_.back())) nested_ += ',';
    nested_ += text;
    return true;
  }

  bool Close(char bracket) {
    if (--depth_ == 0) return true;
    nested_ += bracket;
    if (depth_ > 1) return true;
    std::string whole = std::exchange(nested_, {});
    std::string_view inside = whole;
    if (std::string bytes; absl::ConsumePrefix(&inside, R"({"blob":")") &&
                           absl::ConsumeSuffix(&inside, R"("})") &&
                           absl::Base64Unescape(inside, &bytes)) {
      return Add(std::move(bytes), Field::Form::kBlob);
    }
    if (whole == R"({"real":"Infinity"})") return AddNumber("Infinity");
    if (whole == R"({"real":"-Infinity"})") return AddNumber("-Infinity");
    return Add(std::move(whole), Field::Form::kString);
  }

  Record& record_;
  std::deque<std::string>& texts_;
  std::string nested_;
  std::string fault_ = "this is not a JSON object";
  int depth_ = 0;
};

}  // namespace

absl::StatusOr<bool> JsonLinesReader::Next(Record& record) {
  std::optional<std::string_view> line;
  do {
    record.line = ++line_;
    ABSL_ASSIGN_OR_RETURN(line, input_.NextLine());
    if (!line) return false;
  } while (absl::StripAsciiWhitespace(*line).empty());
  if (!IsUtf8(*line) || line->contains('\0')) return kBadInput(kNotUtf8);
  record.fields.clear();
  record.names.clear();
  texts_.clear();
  ObjectCollector collector(record, texts_);
  if (Json::sax_parse(*line, &collector)) return true;
  return kBadInput(collector.fault(), "; JSON Lines has one whole object on each line, as jq -c ",
                   "writes them");
}

}  // namespace inkwell::cli
