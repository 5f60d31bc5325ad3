// The parts of a URL, as `java.net.URI` finds them.
#pragma once

#include "expr/text/search.cuh"

namespace FERRO_NAMESPACE::codec {

// As `Urls.scala` lists them. `File` is the path and the query, and no URL has `Unknown`.
enum class UrlPart : int32_t { Scheme, Authority, UserInfo, Host, Path, Query, File, Ref, Unknown };

FERRO_INLINE bool is_among(int32_t c, const char* marks) {
  while (*marks != 0 && *marks != c) ++marks;
  return *marks != 0;
}

FERRO_INLINE bool is_letter(int32_t c) { return text::digit_value(c, 36) >= 10; }

FERRO_INLINE bool take_mark(Bytes& rest, uint8_t mark) {
  const bool found = rest.size > 0 && rest.data[0] == mark;
  rest = text::slice(rest, found, rest.size);
  return found;
}

// Takes all before the first of `stops`.
FERRO_NOINLINE Bytes take_until(Bytes& rest, const char* stops) {
  const Bytes whole = rest;
  int64_t end = 0;
  while (end < whole.size && !is_among(whole.data[end], stops)) ++end;
  rest = text::slice(whole, end, whole.size);
  return text::slice(whole, 0, end);
}

// Whether there are only `marks` and digits of a base.
FERRO_NOINLINE bool holds_only(Bytes part, int base, const char* marks = "") {
  for (int64_t at = 0; at < part.size; ++at) {
    if (text::digit_value(part.data[at], base) < 0 && !is_among(part.data[at], marks)) return false;
  }
  return true;
}

// Whether there are only `marks` and what every part may have: letters, digits, some punctuation,
// escapes, and visible characters beyond ASCII.
FERRO_NOINLINE bool is_url_text(Bytes part, const char* marks) {
  for (int64_t at = 0; at < part.size;) {
    const int32_t c = text::next_code_point(part, at);
    if (text::digit_value(c, 36) >= 0 || is_among(c, marks)) continue;
    if (c == '%') {
      if (at + 2 > part.size || !holds_only(text::slice(part, at, at + 2), 16)) return false;
    } else if (c <= 0xa0) {
      if (!is_among(c, "-_.!~*'();:&=+$,")) return false;
    } else if (c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029 ||
               c == 0x202f || c == 0x205f || c == 0x3000) {
      return false;
    }
  }
  return true;
}

// The value of decimal digits, which stops growing just beyond an `int`.
FERRO_INLINE int64_t url_number(Bytes digits) {
  int64_t value = 0;
  for (int64_t at = 0; at < digits.size; ++at) {
    value = lesser(value * 10 + digits.data[at] - '0', int64_t{INT32_MAX} + 1);
  }
  return value;
}

// `Fatal` is a number beyond an `int` in an IPv6 address, on which some Javas fail even
// `try_parse_url`.
enum class Syntax { Good, Bad, Fatal };

FERRO_NOINLINE Syntax check_ipv4(Bytes rest) {
  if (!holds_only(rest, 10, ".")) return Syntax::Bad;
  for (int i = 0; i < 4; ++i) {
    if (i > 0 && !take_mark(rest, '.')) return Syntax::Bad;
    const Bytes digits = take_until(rest, ".");
    const int64_t value = url_number(digits);
    if (digits.size == 0 || value > 255) return value > INT32_MAX ? Syntax::Fatal : Syntax::Bad;
  }
  return rest.size == 0 ? Syntax::Good : Syntax::Bad;
}

FERRO_NOINLINE Syntax check_ipv6(Bytes rest) {
  bool has_gap = take_mark(rest, ':');
  if (has_gap && !take_mark(rest, ':')) return Syntax::Bad;
  int64_t groups = 0;
  while (rest.size > 0) {
    const Bytes from_here = rest, digits = take_until(rest, ":.");
    if (take_mark(rest, '.')) {
      const Syntax syntax = has_gap || groups > 0 ? check_ipv4(from_here) : Syntax::Bad;
      if (syntax != Syntax::Good) return syntax;
      groups += 2;
      break;
    }
    if (digits.size == 0 || digits.size > 4 || !holds_only(digits, 16)) return Syntax::Bad;
    ++groups;
    if (take_mark(rest, ':') && rest.size == 0) return Syntax::Bad;
    if (!has_gap) has_gap = take_mark(rest, ':');
  }
  return (has_gap ? groups < 8 : groups == 8) ? Syntax::Good : Syntax::Bad;
}

// Labels between dots. The last of several starts with a letter.
FERRO_NOINLINE bool is_host_name(Bytes rest) {
  for (bool is_first = true;; is_first = false) {
    const Bytes label = take_until(rest, ".");
    if (label.size == 0 || !holds_only(label, 36, "-")) return false;
    if (label.data[0] == '-' || label.data[label.size - 1] == '-') return false;
    take_mark(rest, '.');
    if (rest.size == 0) return is_first || is_letter(label.data[0]);
  }
}

class UrlParser {
 public:
  FERRO_INLINE explicit UrlParser(UrlPart wanted) : wanted_(wanted) {}

  // `rest` is valid UTF-8.
  FERRO_NOINLINE Syntax parse(Bytes rest) {
    constexpr const char* kAnyMarks = "/?@[]";
    Bytes before_ref = take_until(rest, "#");
    const bool has_ref = take_mark(rest, '#');
    if (has_ref) offer(UrlPart::Ref, rest);
    Bytes after_scheme = before_ref;
    const Bytes scheme = take_until(after_scheme, ":/?");
    if (take_mark(after_scheme, ':')) {
      const bool is_scheme = scheme.size > 0 && is_letter(scheme.data[0]);
      if (!is_scheme || !holds_only(scheme, 36, "+-.") || after_scheme.size == 0)
        return Syntax::Bad;
      offer(UrlPart::Scheme, scheme);
      before_ref = after_scheme;
      // As in `mailto:a@b`, there are no other parts.
      if (after_scheme.data[0] != '/') {
        return good_if(is_url_text(after_scheme, kAnyMarks) && is_url_text(rest, kAnyMarks));
      }
    }
    Bytes file = before_ref;
    if (take_mark(before_ref, '/') && take_mark(before_ref, '/')) {
      const Bytes authority = take_until(before_ref, "/?");
      file = before_ref;
      const bool has_more = file.size > 0 || has_ref;
      const Syntax syntax = authority.size > 0 ? parse_authority(authority) : good_if(has_more);
      if (syntax != Syntax::Good) return syntax;
    }
    offer(UrlPart::File, file);
    const Bytes path = take_until(file, "?");
    offer(UrlPart::Path, path);
    if (take_mark(file, '?')) offer(UrlPart::Query, file);
    return good_if(is_url_text(path, "/@") && is_url_text(file, kAnyMarks) &&
                   is_url_text(rest, kAnyMarks));
  }

  FERRO_INLINE Result result() const { return result_; }

 private:
  static FERRO_INLINE Syntax good_if(bool good) { return good ? Syntax::Good : Syntax::Bad; }

  FERRO_INLINE void offer(UrlPart part, Bytes value) {
    if (part == wanted_) result_ = value;
  }

  // One that names no server is still good if its characters are, but has no host.
  FERRO_NOINLINE Syntax parse_authority(Bytes authority) {
    if (!is_url_text(authority, "@[]%")) return Syntax::Bad;
    offer(UrlPart::Authority, authority);
    Bytes rest = authority;
    const Bytes user = take_until(rest, "@");
    const bool has_user = take_mark(rest, '@');
    if (has_user && !is_url_text(user, "")) return Syntax::Bad;
    const Bytes server = rest = has_user ? rest : authority;
    Syntax syntax;
    if (take_mark(rest, '[')) {
      Bytes scope = take_until(rest, "]");
      if (!take_mark(rest, ']')) return Syntax::Bad;
      syntax = check_ipv6(take_until(scope, "%"));
      if (syntax == Syntax::Fatal) return syntax;
      if (take_mark(scope, '%') && (scope.size == 0 || !holds_only(scope, 36, "_."))) {
        return Syntax::Bad;
      }
    } else {
      const Bytes name = take_until(rest, ":");
      syntax = good_if(check_ipv4(name) == Syntax::Good || is_host_name(name));
    }
    const Bytes host = text::slice(server, 0, server.size - rest.size);
    const bool ends_well = rest.size == 0 || (take_mark(rest, ':') && holds_only(rest, 10) &&
                                              url_number(rest) <= INT32_MAX);
    if (syntax != Syntax::Good || !ends_well) return good_if(is_url_text(authority, "@"));
    offer(UrlPart::Host, host);
    if (has_user) offer(UrlPart::UserInfo, user);
    return Syntax::Good;
  }

  const UrlPart wanted_;
  Result result_ = Result::null();
};

FERRO_INLINE Result parse_url(Bytes valid, UrlPart part, bool bad_fails, bool fatal_fails) {
  UrlParser parser(part);
  const Syntax syntax = parser.parse(valid);
  if (syntax == Syntax::Good) return parser.result();
  return bad_fails || (fatal_fails && syntax == Syntax::Fatal) ? Result::failure() : Result::null();
}

}  // namespace FERRO_NAMESPACE::codec
