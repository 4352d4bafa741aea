#include "storage/exact/instant_functions.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "storage/scalars/time.h"

namespace inkwell::storage {
namespace {

// abseil would open any path, and remembers for ever each name that it was asked for.
std::optional<absl::TimeZone> FindZone(std::string_view name) {
  if (name == "UTC") return absl::UTCTimeZone();
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("/_+-").contains(c);
  };
  if (name.empty() || !absl::ascii_isupper(name[0]) || name.contains("//") ||
      !std::ranges::all_of(name, is_allowed)) {
    return std::nullopt;
  }
  const char* const directory = std::getenv("TZDIR");
  const std::filesystem::path zones(directory != nullptr ? directory : "/usr/share/zoneinfo");
  std::error_code error;
  absl::TimeZone zone;
  const bool found =
      std::filesystem::is_regular_file(zones / name, error) && absl::LoadTimeZone(name, &zone);
  return found ? std::optional(zone) : std::nullopt;
}

// SQLite keeps the zone while the argument stays the same. Nothing if the statement has failed.
std::optional<absl::TimeZone> ZoneArgument(sqlite3_context* context, Arguments arguments,
                                           int index) {
  if (const void* kept = sqlite3_get_auxdata(context, index)) {
    return *static_cast<const absl::TimeZone*>(kept);
  }
  const std::optional<absl::TimeZone> zone = FindZone(TextOf(arguments[index]));
  if (!zone) {
    RefuseValue(context, arguments[index],
                "a time zone has a name such as 'America/New_York', from the system's tzdata");
    return std::nullopt;
  }
  sqlite3_set_auxdata(context, index, new absl::TimeZone(*zone),
                      [](void* kept) { delete static_cast<absl::TimeZone*>(kept); });
  return zone;
}

std::optional<Instant> InstantArgument(sqlite3_context* context, sqlite3_value* value) {
  const Outcome<Instant> instant = sqlite3_value_type(value) == SQLITE_TEXT
                                       ? Instant::ReadInSql(TextOf(value))
                                       : std::unexpected("a timestamp is TEXT");
  if (instant) return *instant;
  RefuseValue(context, value, instant.error());
  return std::nullopt;
}

absl::Time WholeSecondOf(const Instant& instant) {
  return absl::FromUnixSeconds(
      std::chrono::floor<std::chrono::seconds>(instant.time()).time_since_epoch().count());
}

// Nothing if there is no such unit.
std::optional<absl::Time> StartOfUnit(absl::Time time, const char* unit, absl::TimeZone zone) {
  const auto is = [unit](const char* name) { return sqlite3_stricmp(unit, name) == 0; };
  const absl::CivilSecond local = zone.At(time).cs;
  // Of a midnight that the clocks skip this gives the moment of the change, and of two the first.
  const auto start = [&](absl::CivilSecond midnight) { return absl::FromCivil(midnight, zone); };
  if (is("day")) return start(absl::CivilDay(local));
  // These keep the offset, so an hour that the clocks repeat is two hours.
  if (is("hour")) return time - absl::Minutes(local.minute()) - absl::Seconds(local.second());
  if (is("minute")) return time - absl::Seconds(local.second());
  if (is("second")) return time;
  if (is("week")) return start(absl::PrevWeekday(absl::CivilDay(local) + 1, absl::Weekday::monday));
  if (is("month")) return start(absl::CivilMonth(local));
  if (is("quarter")) return start(absl::CivilMonth(local) - (local.month() - 1) % 3);
  if (is("year")) return start(absl::CivilYear(local));
  return std::nullopt;
}

}  // namespace

void InstantTicks(sqlite3_context* context, int /*count*/, Arguments arguments) {
  if (IsNull(arguments[0])) return;
  if (const std::optional<Instant> instant = InstantArgument(context, arguments[0])) {
    sqlite3_result_int64(context, instant->utc_ticks);
  }
}

void InstantTrunc(sqlite3_context* context, int count, Arguments arguments) {
  if (AnyIsNull(count, arguments)) return;
  const std::optional<Instant> instant = InstantArgument(context, arguments[0]);
  if (!instant) return;
  const std::optional<absl::TimeZone> zone = ZoneArgument(context, arguments, 2);
  if (!zone) return;
  const std::optional<absl::Time> start =
      StartOfUnit(WholeSecondOf(*instant), TextOf(arguments[1]).data(), *zone);
  if (!start) {
    return RefuseValue(context, arguments[1],
                       "the units are second, minute, hour, day, week, month, quarter and year");
  }
  // Some old local times have offsets that an instant cannot show. The moment is still exact.
  const int offset = zone->At(*start).offset / 60;
  const Outcome<Instant> result =
      Instant::At(std::chrono::sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(*start))),
                  std::abs(offset) <= Instant::kMaxOffsetMinutes ? offset : 0);
  result ? AnswerText(context, result->ToString().c_str()) : FailFunction(context, result.error());
}

void InstantDate(sqlite3_context* context, int count, Arguments arguments) {
  if (AnyIsNull(count, arguments)) return;
  const std::optional<Instant> instant = InstantArgument(context, arguments[0]);
  if (!instant) return;
  const std::optional<absl::TimeZone> zone = ZoneArgument(context, arguments, 1);
  if (!zone) return;
  const absl::CivilSecond local = zone->At(WholeSecondOf(*instant)).cs;
  if (local.year() < 1 || local.year() > 9999) {
    return FailFunction(context, "the date is outside the years 0001 to 9999");
  }
  const Date date{static_cast<int>(local.year()), local.month(), local.day()};
  AnswerText(context, date.ToString().c_str());
}

}  // namespace inkwell::storage
