#pragma once

#include <span>
#include <string>
#include <string_view>

// The few shapes that every plot is drawn with.
namespace bitassay::reports {

// As text in SVG, HTML or XML, in an element or an attribute.
std::string escape_markup(std::string_view text);

// At most `most` characters, keeping both ends.
std::string abridged(std::string_view text, std::size_t most);
std::size_t characters_in(std::string_view text);

inline constexpr const char* kInk = "#222";
inline constexpr const char* kFaint = "#ddd";
inline constexpr double kLetterWidth = 7;

struct TextStyle {
  const char* anchor = "middle";
  int turn = 0;  // Degrees, anticlockwise.
  bool bold = false;
};

struct Drawing {
  void rectangle(double x, double y, double across, double down, std::string_view fill,
                 std::string_view tip = {});
  // `steps` is SVG path data.
  void stroke(std::string_view steps, std::string_view colour, double thickness = 1,
              std::string_view dashes = {});
  void fill(std::string_view steps, std::string_view colour);
  void text(double x, double y, std::string_view words, TextStyle style = {});
  void place(const Drawing& other, double x, double y);

  // `title` is what a screen reader says.
  [[nodiscard]] std::string svg(std::string_view title) const;

  double width = 0;
  double height = 0;
  std::string body = {};
};

// In rows, as on a page of this width.
Drawing arrange(std::span<const Drawing> panels, double width);

}  // namespace bitassay::reports
