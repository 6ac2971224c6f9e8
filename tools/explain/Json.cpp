/// \file
/// Writes a project for other tools to read.

#include "explain/Render.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanewise::explain {

static json::Value text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

template <typename Range, typename Convert>
static json::Array each(const Range &Items, Convert ToValue) {
  json::Array Values;
  for (const auto &Item : Items)
    Values.push_back(ToValue(Item));
  return Values;
}

static json::Value toValue(const Remedy &Own) {
  return json::Object{{"action", text(Own.Action)},
                      {"promise", text(Own.Promise)},
                      {"flags", each(Own.Flags, text)},
                      {"insertions", each(Own.Edits, [](const Edit &Change) {
                         return json::Object{{"file", text(Change.File)},
                                             {"line", Change.Line},
                                             {"offset", Change.Offset},
                                             {"text", text(Change.Text)}};
                       })}};
}

static json::Value toValue(const Trial &Own) {
  return json::Object{
      {"tried", each(Own.Tried, text)},
      {"needed",
       each(Own.Needed, [](const Remedy &Some) { return toValue(Some); })},
      {"gain", Own.Gain == 0 ? json::Value(nullptr) : Own.Gain}};
}

static json::Value toValue(const Row &Own, bool HasShare) {
  const LoopRecord &Loop = *Own.Hottest;
  return json::Object{
      {"file", text(Loop.File)},
      {"line", Loop.At.first},
      {"column", Loop.At.second},
      {"function", text(functionName(Loop.Function))},
      {"symbol", text(Loop.Function)},
      {"source",
       json::Object{{"file", text(Loop.OwnFile)},
                    {"first", json::Array{Loop.First.first, Loop.First.second}},
                    {"last", json::Array{Loop.Last.first, Loop.Last.second}},
                    {"calls", json::Array(Loop.Calls)}}},
      {"share", HasShare ? Own.Share : json::Value(nullptr)},
      {"verdict", wordFor(Loop.Verdict)},
      {"pass", Loop.Pass},
      {"text", text(Loop.Text)},
      {"obstacles", each(Loop.Obstacles,
                         [](const Obstacle &Some) {
                           return json::Object{
                               {"reason", wordingOf(Some.Why).Name},
                               {"text", text(Some.Text)},
                               {"hint", text(Some.Hint)}};
                         })},
      {"remedies", Own.Remedies ? toValue(*Own.Remedies) : nullptr}};
}

void printJson(raw_ostream &OS, const Project &Whole) {
  constexpr std::array Rankings{"guess", "samples", "profile"};
  json::OStream Out(OS, /*IndentSize=*/1);
  Out.object([&] {
    Out.attribute("version", 1);
    Out.attribute("ranking", Rankings[static_cast<size_t>(Whole.By)]);
    Out.attributeArray("loops", [&] {
      for (const Row &Next : Whole.Rows)
        Out.value(toValue(Next, Whole.By != Project::Ranking::Guess));
    });
    Out.attributeArray("failures", [&] {
      for (auto [Own, Result] : zip(Whole.Units, Whole.Results))
        if (!Result.Failure.empty())
          Out.value(json::Object{{"file", text(Own.resolve(Own.File))},
                                 {"output", text(Result.Output)}});
    });
  });
  OS << '\n';
}

} // namespace lanewise::explain
