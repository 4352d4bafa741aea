#include "storage/exact/deviation.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "storage/exact/decimal_functions.h"

namespace inkwell::storage {
namespace {

// The sums are exact, since a rounded one would keep the trace of a large term that has left its
// window. Each term is a whole number of one unit, which is made smaller as terms need it.
class Deviation {
 public:
  void Change(sqlite3_context* context, int /*count*/, Arguments arguments, int times) {
    if (sqlite3_value_type(arguments[0]) == SQLITE_FLOAT) {
      const double real = sqlite3_value_double(arguments[0]);
      if (!std::isfinite(real)) return RefuseValue(context, arguments[0], "it is not finite");
      int exponent = 0;
      const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(real, &exponent), kBits));
      Count(mantissa, kBits - exponent, 0, times);
    } else if (const std::optional<Decimal> x = DecimalArgument(context, arguments[0])) {
      const auto units = static_cast<__int128>(x->coefficient);
      Count(x->negative ? -units : units, 0, x->scale, times);
    }
  }

  void Answer(sqlite3_context* context) const {
    if (terms_ < 2) return;
    const Big spread = terms_ * squares_ - sum_ * sum_;
    const long double units = std::sqrt(spread.convert_to<long double>() /
                                        static_cast<long double>(terms_) / (terms_ - 1));
    sqlite3_result_double(
        context, static_cast<double>(std::ldexp(units, -halvings_) / std::pow(10.0L, scale_)));
  }

 private:
  using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                            boost::multiprecision::et_off>;
  static constexpr int kBits = std::numeric_limits<double>::digits;

  static Big Factor(int halvings, int scale) { return pow(Big(10), scale) << halvings; }

  // The term is `units`, halved `halvings` times, divided by ten to the power of `scale`.
  void Count(Big units, int halvings, int scale, int times) {
    if (halvings > halvings_ || scale > scale_) {
      const Big finer = Factor(std::max(halvings - halvings_, 0), std::max(scale - scale_, 0));
      sum_ *= finer;
      squares_ *= finer * finer;
      halvings_ = std::max(halvings, halvings_);
      scale_ = std::max(scale, scale_);
    }
    if (halvings != halvings_ || scale != scale_) {
      units *= Factor(halvings_ - halvings, scale_ - scale);
    }
    sum_ += units * times;
    squares_ += units * units * times;
    terms_ += times;
  }

  Big sum_;
  Big squares_;
  int64_t terms_ = 0;
  int halvings_ = 0;
  int scale_ = 0;
};

}  // namespace

const WindowFunction kStandardDeviation = WindowFunctionOf<Deviation>();

}  // namespace inkwell::storage
