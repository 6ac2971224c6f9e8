/// \file
/// Where the accesses of flat code go. An *object* is what they reach from one
/// pointer. It has one *row*, or several that lie multiples of a run-time
/// stride apart. Within a row, all distances are constants:
///
///     p[0], p[1], p[32]                    one row
///     p[0], p[1], p[stride + 1]            two rows
///     p[a[0]], p[a[1]], p[a[2]], ...       one row, which is a table

#ifndef LANEWISE_AUTOVEC_STRAIGHT_PLACES_H
#define LANEWISE_AUTOVEC_STRAIGHT_PLACES_H

#include "analysis/Sum.h"
#include "autovec/straight/Flatten.h"

namespace lanewise::autovec::straight {

/// The bytes from Low up to High.
struct Span {
  bool isEmpty() const { return Low >= High; }
  bool meets(Span Other) const { return Low < Other.High && Other.Low < High; }
  void include(Span More) {
    Low = std::min(Low, More.Low);
    High = std::max(High, More.High);
  }

  int64_t Low = INT64_MAX, High = INT64_MIN;
};

struct Place {
  Span bytes() const { return {.Low = Offset, .High = Offset + Size}; }

  unsigned Row;
  int64_t Offset;
  int64_t Size;
  /// For a load from a table, what is added to the offset.
  std::optional<Sum::Term> Index = {};
};

struct Places {
  struct Row {
    unsigned Object;
    /// Its offsets count from here.
    Sum Start;
    /// The scale of its object's stride in that.
    int64_t Strides;
  };
  struct Object {
    /// Its rows are consecutive, by rising scale.
    unsigned FirstRow, Rows;
    /// If it has several, the stride, with a scale of 1.
    std::optional<Sum::Term> Stride;
    /// Whether it is a local that no other object can be a part of.
    bool IsApart = false;
  };

  std::vector<Object> Objects;
  std::vector<Row> Rows;
  /// One for each access.
  std::vector<Place> Accesses;
};

std::optional<Refusal> findPlaces(const FlatCode &Code, Places &Result);

} // namespace lanewise::autovec::straight

#endif
