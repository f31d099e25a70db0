#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace bitassay::request {

// An option that goes to the source, as Arguments::reading holds it.
struct ReadingOption {
  enum class Group { kFormat, kWindow, kModel };

  Group group;
  const char* name;
  const char* type;
  const char* help;
};

inline constexpr auto kReadingOptions = std::to_array<ReadingOption>({
    {ReadingOption::Group::kFormat, "format", "F",
     "The input's format; see `bitassay list`. Default: detected from the content"},
    {ReadingOption::Group::kFormat, "width", "W",
     "How many bits each integer has. For floats written as text, 32 means single precision"},
    {ReadingOption::Group::kFormat, "range", "LO:HI", "The integers' range, both ends included"},
    {ReadingOption::Group::kFormat, "labels", "A,B,...",
     "The names of the possible outcomes, such as red,black or 00,0:36; cards stands for a deck"},
    {ReadingOption::Group::kFormat, "weights", "FILE",
     "For unequal chances: a file with an outcome and its weight on each line, or a list such as "
     "bar=1,bell=3"},
    {ReadingOption::Group::kFormat, "draws", "K",
     "The values come in draws of K without replacement, as in a lottery; for a shuffle, K is the "
     "size of the deck"},
    {ReadingOption::Group::kFormat, "distribution", "NAME:A,B",
     "The distribution that the floats should follow, such as normal:0,1, uniform:-1,1 or "
     "exponential:1"},
    {ReadingOption::Group::kFormat, "step", "S",
     "The readings are multiples of S, such as 0.01; test them as integers"},
    {ReadingOption::Group::kFormat, "column", "C",
     "The table column or WAV channel to read: a name, a number from 1, a range A:B or A:, or all"},
    {ReadingOption::Group::kFormat, "separator", "S",
     "What separates the columns, such as comma or tab. Default: detected"},
    {ReadingOption::Group::kFormat, "compression", "auto|none",
     "none tests a compressed file or an archive as it is. Default: auto, which unpacks it"},
    {ReadingOption::Group::kWindow, "window", "W",
     "Which bits of each value to keep: HI:LO, where 0 is the lowest. For floats also fixed:N (the "
     "first N binary places) or paper (the 5th to 12th bits of the mantissa)"},
    {ReadingOption::Group::kWindow, "bit-order", "msb|lsb",
     "Whether a value's most or least significant bit comes first. Default: msb"},
    {ReadingOption::Group::kModel, "input", "I",
     "What a model is fed: normal, uniform, cosine, counter, constant or a SOURCE"},
    {ReadingOption::Group::kModel, "base", "SOURCE",
     "What a model's random input is drawn from. Default: mt19937, or for rns pcg64"},
    {ReadingOption::Group::kModel, "shape", "AxB",
     "The shape of a model's input, if the model does not fix it"},
    {ReadingOption::Group::kModel, "tensor", "NAME",
     "The model's output to test. Default: the first"},
    {ReadingOption::Group::kModel, "feedback", "true|false",
     "Feed a model its own output after the first call. Default: false"},
});

inline bool is_for_models(std::string_view name) {
  return std::ranges::any_of(kReadingOptions, [&](const ReadingOption& option) {
    return option.group == ReadingOption::Group::kModel && option.name == name;
  });
}

}  // namespace bitassay::request
