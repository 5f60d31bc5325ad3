// The functions of regular expressions.
#pragma once

#include "expr/primitive.cuh"
#include "expr/regex/matcher.cuh"
#include "expr/text/lists.cuh"

namespace FERRO_NAMESPACE {
namespace regex {

// In a replacement, this byte and the next stand for a group. UTF-8 never has it.
constexpr uint8_t kGroupMark = 0xff;

FERRO_INLINE void put_replacement(text::UnitWriter& out, JavaString replacement, JavaString text,
                                  const Matcher& matcher) {
  int32_t done = 0;
  for (int32_t at = 0; at < replacement.size; ++at) {
    if (replacement.data[at] != kGroupMark) continue;
    out.put(replacement, done, at);
    const Span group = matcher.group(replacement.data[++at]);
    out.put(text, group.begin, group.end);
    done = at + 1;
  }
  out.put(replacement, done, replacement.size);
}

FERRO_NOINLINE Bytes replace(Matcher& matcher, JavaString text, JavaString replacement,
                             TextHeap& heap) {
  bool any = false;
  const Bytes replaced = text::build_from_units(heap, [&](text::UnitWriter& out) {
    int32_t done = 0;
    for (matcher.rewind(); matcher.find(); any = true) {
      out.put(text, done, matcher.group(0).begin);
      put_replacement(out, replacement, text, matcher);
      done = matcher.group(0).end;
    }
    // A search that a full heap cut short would leave more text than was measured.
    if (any && !heap.full) out.put(text, done, text.size);
  });
  return any ? replaced : text.slice(0, text.size);
}

FERRO_NOINLINE Bytes extract_all(Matcher& matcher, JavaString text, int group, TextHeap& heap) {
  return text::build_list(heap, [&](text::ListWriter& list) {
    for (matcher.rewind(); matcher.find();) {
      const Span span = matcher.group(group);
      list.add(text::java_substring(text, span.begin, span.end, heap));
    }
  });
}

// The last of `limit` elements, if that is positive, takes the rest.
FERRO_NOINLINE Bytes split(Matcher& matcher, JavaString text, int32_t limit, TextHeap& heap) {
  return text::build_list(heap, [&](text::ListWriter& list) {
    int32_t done = 0;
    for (matcher.rewind(); list.count() + 1 != limit && matcher.find();) {
      const Span delimiter = matcher.group(0);
      if (delimiter.end == 0) continue;
      list.add(text::java_substring(text, done, delimiter.begin, heap));
      done = delimiter.end;
    }
    if (!heap.full) list.add(text::java_substring(text, done, text.size, heap));
  });
}

// Calls `body` with a matcher and its text.
template <class Body>
FERRO_INLINE Result match(Bytes text, Pattern pattern, int groups, TextHeap& heap, Watch& watch,
                          Body body) {
  return text::with_java_string(text, heap, [&](JavaString subject) -> Result {
    Matcher matcher(pattern, groups, subject, heap, watch);
    return body(matcher, subject);
  });
}

}  // namespace regex

FERRO_PRIMITIVE(RegexFind, Bytes text, regex::Pattern pattern, int groups, TextHeap& heap,
                Watch& watch) {
  return regex::match(text, pattern, groups, heap, watch,
                      [&](auto& matcher, auto) { return matcher.find(); });
}

FERRO_PRIMITIVE(RegexPosition, Bytes text, regex::Pattern pattern, int groups, TextHeap& heap,
                Watch& watch) {
  return regex::match(text, pattern, groups, heap, watch, [&](auto& matcher, auto subject) {
    return matcher.find() ? text::count_chars(subject.slice(0, matcher.group(0).begin)) + 1 : 0;
  });
}

FERRO_PRIMITIVE(RegexExtract, Bytes text, regex::Pattern pattern, int groups, TextHeap& heap,
                Watch& watch) {
  return regex::match(text, pattern, groups, heap, watch, [&](auto& matcher, auto subject) {
    const regex::Span span = matcher.find() ? matcher.group(groups) : regex::Span{};
    return text::java_substring(subject, span.begin, span.end, heap);
  });
}

FERRO_PRIMITIVE(RegexExtractAll, Bytes text, regex::Pattern pattern, int groups, TextHeap& heap,
                Watch& watch) {
  return regex::match(text, pattern, groups, heap, watch, [&](auto& matcher, auto subject) {
    return text::checked(regex::extract_all(matcher, subject, groups, heap));
  });
}

FERRO_PRIMITIVE(RegexSplit, Bytes text, regex::Pattern pattern, int groups, int32_t limit,
                TextHeap& heap, Watch& watch) {
  return regex::match(text, pattern, groups, heap, watch, [&](auto& matcher, auto subject) {
    return text::checked(regex::split(matcher, subject, limit, heap));
  });
}

FERRO_PRIMITIVE(RegexReplace, Bytes text, regex::Pattern pattern, int groups,
                text::JavaString replacement, int32_t start, TextHeap& heap, Watch& watch) {
  return text::with_java_string(text, heap, [&](text::JavaString subject) -> Result {
    const int32_t from = text::first_chars(subject.slice(0, subject.size), start - 1).size;
    if (from == subject.size && start > 1) return text;
    regex::Matcher matcher(pattern, groups, subject, heap, watch, from);
    return text::checked(regex::replace(matcher, subject, replacement, heap));
  });
}

}  // namespace FERRO_NAMESPACE
