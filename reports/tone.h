#pragma once

namespace bitassay::reports {

// From best to worst. Every format shows it in words or shapes too, and never by colour alone.
enum class Tone { kPlain, kPass, kMarked, kFail };

inline Tone tone_of(bool passed) { return passed ? Tone::kPass : Tone::kFail; }

}  // namespace bitassay::reports
