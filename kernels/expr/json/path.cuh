// Following a JSON path through a document, in one pass and without recursion.
#pragma once

#include "common/values.cuh"
#include "expr/json/output.cuh"

namespace FERRO_NAMESPACE::json {

enum class Action : int32_t {
  Field,    // The first field of this name that leads to something. A null leads nowhere.
  Element,  // The element at an index.
  List,     // Each element. What they lead to is written as an array.
  Gather,   // The same, but one result gets no brackets, and none leaves nothing.
};

struct Step {
  Action action;
  // The index, or the offset of the name in the path's bytes.
  int32_t place;
  int32_t name_size;
};

constexpr int kMostSteps = 16;

// The start of the constant that `JsonPath.scala` writes. The names follow it.
struct Path {
  int32_t count;
  // `None` if there is no wildcard, so that there is one result at most.
  Escapes escapes;
  // Whether arrays at the path's end give their elements instead.
  int32_t flattens;
  // The limit of this Spark's Jackson.
  int32_t longest_name;
  Digits digits;
  Step steps[kMostSteps];

  FERRO_INLINE Bytes name(const Step& step) const {
    return {reinterpret_cast<const uint8_t*>(this) + step.place, step.name_size};
  }
};

FERRO_NOINLINE bool is_named(const Reader& in, Bytes name) {
  if (!in.has_escapes()) return equal_bytes(in.text(), name);
  Units units(in.text()), wanted(name);
  while (!units.done()) {
    if (units.next() != wanted.next_verbatim()) return false;
  }
  return wanted.done();
}

// Reads the value that starts with `token`, and calls `arrive(Token)` for each value in it that the
// path leads to. That must read the value, and say whether it counts. Returns whether any did.
template <class Arrive>
FERRO_INLINE bool follow(const Path& path, Reader& in, Token token, Output& out, Arrive arrive) {
  // The containers that the path has entered.
  struct Level {
    Output::Mark mark;
    int32_t seen, results;
  } levels[kMostSteps];
  int depth = 0;

  for (bool wanted = true;;) {
    bool found = false;
    if (token >= Token::End) {
      if (token == Token::Bad) return false;
      const Level& level = levels[--depth];
      const Action action = path.steps[depth].action;
      found = level.results > 0;
      if (action == Action::Gather && level.results == 0) {
        out.discard(level.mark);
      } else if (action == Action::Gather && level.results == 1) {
        out.unwrap(level.mark);
      } else if (action >= Action::List) {
        out.close();
      }
    } else if (wanted && depth == path.count) {
      found = arrive(token);
    } else if (wanted && token == (path.steps[depth].action == Action::Field ? Token::Object
                                                                             : Token::Array)) {
      levels[depth] = {path.steps[depth].action >= Action::List ? out.open() : Output::Mark{}, 0,
                       0};
      ++depth;
    } else {
      in.skip(token);
    }
    if (depth == 0) return found && !in.is_bad();

    Level& level = levels[depth - 1];
    const Step& step = path.steps[depth - 1];
    level.results += found;
    token = in.next();
    if (token == Token::Name) {
      wanted = level.results == 0 && is_named(in, path.name(step));
      token = in.next();
      wanted &= token != Token::Null;
    } else {
      wanted = step.action != Action::Element || level.seen++ == step.place;
    }
  }
}

// Writes the elements of nested arrays as one row. Returns whether there were any.
FERRO_INLINE bool put_flat(Output& out, Reader& in, Token token, const Path& path) {
  const int outside = in.depth() - is_container(token);
  for (bool any = false; token != Token::Bad; token = in.next()) {
    if (token != Token::Array && token != Token::End) {
      out.put_value(in, token, path.escapes, path.digits);
      any = true;
    }
    if (in.depth() == outside) return any;
  }
  return false;
}

}  // namespace FERRO_NAMESPACE::json
