/// \file
/// Containers, algorithms, regular expressions and exceptions.

#include "inputs.h"

#include <map>
#include <regex>
#include <unordered_map>

static size_t search() {
  static const std::regex Pattern(R"(0x[a-f]+\d* (\d+)\.(\d*[05]) )");
  return std::distance(
      std::sregex_iterator(Text.begin(), Text.begin() + 8000, Pattern),
      std::sregex_iterator());
}

static size_t sort() {
  std::vector<unsigned> Sorted = Numbers;
  std::sort(Sorted.begin(), Sorted.end());
  return hash(Sorted);
}

template <typename Map> static size_t countWords() {
  Map Counts;
  for (unsigned Number : Numbers)
    ++Counts[std::to_string(Number % 2000)];
  return Counts.size() + Counts.at("7");
}

static size_t unwind() {
  size_t Sum = 0;
  for (unsigned Number : Numbers) {
    try {
      std::vector<unsigned> Digits(Number % 200, Number);
      Sum += Digits.at(0);
    } catch (const std::out_of_range &) {
      ++Sum;
    }
  }
  return Sum;
}

/// Most searches end within a few elements, as they do in a tokenizer.
static size_t splitWords() {
  size_t Sum = 0;
  for (auto At = Text.begin(); At != Text.end();) {
    auto End = std::find_if(At, Text.end(), [](char C) { return C <= ' '; });
    Sum = 31 * Sum + (End - At);
    At = std::find_if(End, Text.end(), [](char C) { return C > ' '; });
  }
  return Sum;
}

static size_t scan() {
  std::vector<unsigned> Sums(Numbers.size());
  std::partial_sum(Numbers.begin(), Numbers.end(), Sums.begin());
  Sums.erase(std::remove_if(Sums.begin(), Sums.end(),
                            [](unsigned X) { return X % 4 == 0; }),
             Sums.end());
  return std::max_element(Sums.begin(), Sums.end()) - Sums.begin() + hash(Sums);
}

WORKLOADS = {
    {"regex", search},
    {"sort", sort},
    {"map", countWords<std::map<std::string, int>>},
    {"unordered_map", countWords<std::unordered_map<std::string, int>>},
    {"split into words", splitWords},
    {"sum, remove, maximum", scan},
    {"exceptions", unwind},
    {}};
