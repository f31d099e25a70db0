#include "core/stats/continuous.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/extreme_value.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/logistic.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/pareto.hpp>
#include <boost/math/distributions/rayleigh.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <vector>

#include "bitassay/options.h"
#include "core/base/fail.h"
#include "core/stats/math_policy.h"

// Boost.Math's distributions are slow to compile, so no other file includes them.
namespace bitassay::stats {
namespace {

namespace math = boost::math;
using Numbers = std::vector<double>;

// The shift is not left to Boost, whose upper tail of Laplace's distribution is wrong off 0 in
// version 1.74.
template <template <class, class> class Kind, class... Parameters>
Distribution shifted(double shift, Parameters... parameters) {
  const Kind<double, Policy> law(parameters...);
  const auto [least, most] = support(law);
  const double low = std::max(least, -1e300);
  const double high = std::min(most, 1e300);
  return {"",
          [=](double x) {
            x -= shift;
            return x <= low ? 0 : x >= high ? 1 : cdf(law, x);
          },
          [=](double x) {
            x -= shift;
            return x <= low ? 1 : x >= high ? 0 : cdf(math::complement(law, x));
          },
          [=](double chance) { return shift + quantile(law, chance); }};
}

template <template <class, class> class Kind>
Distribution with_one(const Numbers& given) {
  return shifted<Kind>(0, given[0]);
}

template <template <class, class> class Kind>
Distribution with_two(const Numbers& given) {
  return shifted<Kind>(0, given[0], given[1]);
}

template <template <class, class> class Kind>
Distribution centred(const Numbers& given) {
  return shifted<Kind>(given[0], 0.0, given[1]);
}

struct Family {
  std::string_view name;
  std::vector<std::string_view> parameters;
  Distribution (*make)(const Numbers&);
  Numbers standard = {};  // Used if none are given.
};

const std::vector<Family>& families() {
  static const std::vector<Family> kFamilies{
      {"uniform", {"low", "high"}, with_two<math::uniform_distribution>, {0, 1}},
      {"normal", {"mean", "deviation"}, centred<math::normal_distribution>, {0, 1}},
      {"exponential", {"rate"}, with_one<math::exponential_distribution>, {1}},
      {"beta", {"alpha", "beta"}, with_two<math::beta_distribution>},
      {"cauchy", {"location", "scale"}, centred<math::cauchy_distribution>, {0, 1}},
      {"chi-square",
       {"degrees"},
       [](const Numbers& given) {
         return shifted<math::gamma_distribution>(0, given[0] / 2, 2.0);
       }},
      {"f", {"degrees", "denominator's degrees"}, with_two<math::fisher_f_distribution>},
      {"gamma", {"shape", "scale"}, with_two<math::gamma_distribution>},
      {"gumbel", {"location", "scale"}, centred<math::extreme_value_distribution>, {0, 1}},
      {"laplace", {"location", "scale"}, centred<math::laplace_distribution>, {0, 1}},
      {"logistic", {"location", "scale"}, centred<math::logistic_distribution>, {0, 1}},
      {"lognormal", {"mu", "sigma"}, with_two<math::lognormal_distribution>, {0, 1}},
      {"pareto", {"scale", "shape"}, with_two<math::pareto_distribution>},
      {"rayleigh", {"sigma"}, with_one<math::rayleigh_distribution>, {1}},
      {"student-t", {"degrees"}, with_one<math::students_t_distribution>},
      {"triangular",
       {"low", "mode", "high"},
       [](const Numbers& given) {
         return shifted<math::triangular_distribution>(0, given[0], given[1], given[2]);
       }},
      {"weibull", {"shape", "scale"}, with_two<math::weibull_distribution>}};
  return kFamilies;
}

auto find_family(std::string_view text) {
  return std::ranges::find_if(families(), [&](const Family& family) {
    return boost::iequals(family.name, text.substr(0, text.find(':')));
  });
}

}  // namespace

bool names_distribution(std::string_view text) { return find_family(text) != families().end(); }

Distribution parse_distribution(std::string_view text) {
  const auto family = find_family(text);
  if (family == families().end()) {
    std::vector<std::string_view> names;
    for (const Family& known : families()) names.push_back(known.name);
    fail("there is no distribution '{}'; give one of {}, as normal:0,1", text,
         fmt::join(names, ", "));
  }
  Numbers given = family->standard;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    given.clear();
    std::vector<std::string> words;
    for (const std::string& word :
         boost::split(words, text.substr(colon + 1), boost::is_any_of(",")))
      given.push_back(parse_real(boost::trim_copy(word), "a parameter of the distribution"));
  }
  const std::string form =
      fmt::format("{}'s {}", family->name, fmt::join(family->parameters, ", "));
  if (given.size() != family->parameters.size())
    fail("the distribution is '{}'; after a colon, give {}", text, form);
  try {
    Distribution law = family->make(given);
    if (const double spread = law.quantile(0.75) - law.quantile(0.25);
        std::isnormal(spread) && spread > 0) {
      law.description = family->name;
      for (std::size_t i = 0; i < given.size(); ++i)
        law.description +=
            fmt::format("{} {} {}", i == 0 ? " with" : ",", family->parameters[i], given[i]);
      return law;
    }
  } catch (const std::exception&) {
    // Boost's message names its own functions, so the one below is given instead.
  }
  fail("the distribution '{}' cannot be made from these parameters; check {}", text, form);
}

}  // namespace bitassay::stats
