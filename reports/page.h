#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plots/svg.h"
#include "tone.h"

// What a report says, apart from its format. pages/ makes one from each kind of result, and
// formats/ writes it. All text is plain, and each format escapes it.
namespace bitassay::reports {

struct Cell {
  Cell(std::string words, Tone shade = Tone::kPlain, std::size_t columns = 1)
      : text(std::move(words)), tone(shade), span(columns) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  Tone tone = Tone::kPlain;
  std::size_t span = 1;
  std::string detail;       // Small print, which only HTML has room for.
  bool is_heading = false;  // Of the lines below it.
};

using Cells = std::vector<Cell>;

struct Table {
  std::string caption;
  Cells head;  // Empty for a list of headings and values.
  std::vector<Cells> body = {};
  // If set, each has as many columns of `head` after its first.
  std::vector<std::string> groups = {};
  std::string note = {};
  bool is_form = false;  // Its empty cells are to be written in.

  // The rest is for a paper, which has less room.
  std::optional<std::string> brief_note = std::nullopt;  // In the place of `note`.
  // How the groups were tested. Each is one fact, such as the sizes, with a text for each group.
  std::vector<std::vector<std::string>> conditions = {};
  std::string summary = {};  // The name of the first line that sums up, which gets a rule above it.
  bool is_detail = false;    // It is left out.
};

struct Paragraph {
  std::string text;
  std::string on_details = {};  // What explains the cells' small print, and so is only in HTML.
};

struct List {
  std::vector<std::string> items;
};

struct Command {
  std::string text;
};

struct Figure {
  std::string name;  // Of its file.
  std::string caption;
  std::function<std::vector<Drawing>()> panels;
};

using Block = std::variant<Paragraph, List, Command, Table, Figure>;

struct Section {
  std::string title;
  std::vector<Block> blocks = {};
  bool on_terminal = true;
  bool starts_page = false;  // In print.
};

// For CI systems.
struct Case {
  enum class State { kPassed, kFailed, kError, kSkipped };

  std::string name;
  State state = State::kPassed;
  std::string message = {};
};

struct Suite {
  std::string name;
  std::vector<Case> cases = {};
};

// Its functions refer to the results that it was made from.
struct Page {
  std::string title;
  std::string headline;
  Tone tone = Tone::kPlain;
  std::vector<Section> sections = {};  // The first explains the headline.
  std::function<std::vector<Suite>()> suites = nullptr;
  std::function<Table()> tidy = nullptr;  // The CSV table, with one observation in each line.
  std::string heading = {};               // The user's title.
  std::vector<std::pair<std::string, std::string>> particulars = {};  // They stand at the top.
};

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace bitassay::reports
