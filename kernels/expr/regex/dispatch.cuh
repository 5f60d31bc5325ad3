// The functions of regular expressions.
#pragma once

#include "expr/call.cuh"
#include "expr/regex/matcher.cuh"
#include "expr/text/lists.cuh"
#include "expr/text/opcodes.h"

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

}  // namespace regex

FERRO_NOINLINE Result call_regex(TextOpcode opcode, const Call& call, TextHeap& heap) {
  const Bytes valid = text::repaired(call[0].bytes, text::Repair::Java, heap);
  if (text::is_failure(valid)) return Result::failure();
  const text::JavaString subject(valid);
  int32_t from = 0;
  if (opcode == TextOpcode::RegexReplace) {
    from = text::first_chars(valid, call[4].int32() - 1).size;
    if (from == subject.size && call[4].int32() > 1) return call[0].bytes;
  }
  const int groups = call[2].int32();
  regex::Matcher matcher(regex::Pattern(call[1].bytes), groups, subject, heap, from);
  switch (opcode) {
    case TextOpcode::RegexFind:
      return matcher.find();
    case TextOpcode::RegexPosition:
      return matcher.find() ? text::count_chars(subject.slice(0, matcher.group(0).begin)) + 1 : 0;
    case TextOpcode::RegexExtract: {
      const regex::Span span = matcher.find() ? matcher.group(groups) : regex::Span{};
      return text::java_substring(subject, span.begin, span.end, heap);
    }
    case TextOpcode::RegexExtractAll:
      return text::checked(regex::extract_all(matcher, subject, groups, heap));
    case TextOpcode::RegexSplit:
      return text::checked(regex::split(matcher, subject, call[3].int32(), heap));
    default:
      return text::checked(regex::replace(matcher, subject, text::JavaString(call[3].bytes), heap));
  }
}

}  // namespace FERRO_NAMESPACE
