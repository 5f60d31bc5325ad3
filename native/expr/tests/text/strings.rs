//! Functions from strings to strings, and searches.

use ferro_plan::DataType::{Boolean, Int32, Int64, String};
use ferro_plan::{Primitive, Scalar};

use crate::{Call, NULL, call, code_point_tables, int, sample, text};

const LETTERS: &[&str] = &["a", "a", "b", "B", " ", "ß", "İ", "Σ", "Σ", "\u{301}", "本", "😀"];

fn words(pieces: &[&str], longest: usize, count: usize) -> Vec<std::string::String> {
    sample(count, |rng| {
        (0..rng.usize(..=longest)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
    })
}

fn edit(function: Primitive, constants: &[Scalar]) -> Call {
    call(function, String, String, constants)
}

#[track_caller]
fn agrees(call: Call, model: impl Fn(&str) -> Scalar) {
    let words = words(LETTERS, 9, 400);
    call.check(words.iter().map(|word| (text(word), model(word))).chain([(NULL, NULL)]));
}

#[test]
fn searches_agree_with_rust() {
    let search = |function| call(function, String, Boolean, &[text("aß")]);
    agrees(search(Primitive::StartsWith), |word| int(word.starts_with("aß")));
    agrees(search(Primitive::EndsWith), |word| int(word.ends_with("aß")));
    agrees(search(Primitive::Contains), |word| int(word.contains("aß")));
    agrees(call(Primitive::Length, String, Int32, &[]), |word| int(word.chars().count() as i32));
    agrees(call(Primitive::Ascii, String, Int32, &[]), |word| {
        int(word.chars().next().map_or(0, u32::from))
    });
    agrees(call(Primitive::Locate, String, Int32, &[int(2), text("本")]), |word| {
        int(word.chars().skip(1).position(|c| c == '本').map_or(0, |at| at as i32 + 2))
    });
}

#[test]
fn edits_agree_with_rust() {
    let set = ['a', '😀'];
    agrees(edit(Primitive::TrimSpaces, &[]), |word| text(word.trim_matches(' ')));
    agrees(edit(Primitive::TrimLeft, &[text("a😀")]), |word| text(word.trim_start_matches(set)));
    agrees(edit(Primitive::TrimRight, &[text("a😀")]), |word| text(word.trim_end_matches(set)));
    agrees(edit(Primitive::PadLeft, &[int(5), text("é")]), |word| text(format!("{word:é>5.5}")));
    agrees(edit(Primitive::PadRight, &[int(5), text("éé")]), |word| {
        text(format!("{word:é<5.5}"))
    });
    agrees(edit(Primitive::PadChar, &[int(5)]), |word| text(format!("{word:5}")));
    agrees(edit(Primitive::Repeat, &[int(100)]), |word| text(word.repeat(100)));
    agrees(edit(Primitive::Concat, &[text("本")]), |word| text(format!("{word}本")));
    agrees(edit(Primitive::ConcatWs, &[NULL, text("x"), NULL, text("")]), |word| {
        text(format!("x{word}"))
    });
    agrees(edit(Primitive::Replace, &[text("aa"), text("本")]), |word| {
        text(word.replace("aa", "本"))
    });
    agrees(edit(Primitive::Reverse, &[]), |word| {
        text(std::string::String::from_iter(word.chars().rev()))
    });
    agrees(edit(Primitive::Translate, &[text("😀a"), text("é")]), |word| {
        text(word.replace('😀', "é").replace('a', ""))
    });
    agrees(edit(Primitive::SubstringIndex, &[text("a"), int(-1)]), |word| {
        text(word.rsplit('a').next().unwrap())
    });
}

#[test]
fn case_mappings_agree_with_rust() {
    let upper = code_point_tables(&[&[0x61, 0x41, 0, 0, 0x62, 0x42, 0, 0, 0xdf, 0x53, 0x53, 0]]);
    agrees(edit(Primitive::Upper, &[upper]), |word| text(word.to_uppercase()));

    let to_lower = [0x42, 0x62, 0, 0, 0x130, 0x69, 0x307, 0, 0x3a3, 0x3c3, 0, 0];
    let (cased, ignorable) = ([0x41, 0x300, 0x391, 0x400], [0x300, 0x370]);
    let tables = [code_point_tables(&[&to_lower, &cased, &ignorable, &[0xdf, 0x53, 0x73, 0]])];
    agrees(edit(Primitive::Lower, &tables), |word| text(word.to_lowercase()));
    edit(Primitive::InitCap, &tables)
        .check([(text("ßΣ  ΣΣB"), text("Ssς  Σσb")), (text("aB\tb b"), text("Ab\tb B"))]);
}

#[test]
fn like_agrees_with_a_backtracking_matcher() {
    fn matches(word: &[char], pattern: &[char]) -> bool {
        match (word, pattern) {
            (_, []) => word.is_empty(),
            (_, ['%', rest @ ..]) => (0..=word.len()).any(|taken| matches(&word[taken..], rest)),
            ([first, word @ ..], ['!', wanted, rest @ ..]) => {
                first == wanted && matches(word, rest)
            }
            ([first, word @ ..], [wanted, rest @ ..]) => {
                (first == wanted || *wanted == '_') && matches(word, rest)
            }
            ([], _) => false,
        }
    }
    let chars = |word: &str| Vec::from_iter(word.chars());
    let subjects = words(&["a", "a", "😀", "%"], 6, 200);
    for pattern in words(&["a", "😀", "%", "%", "_", "!%"], 5, 100) {
        let expected = |word| int(matches(&chars(word), &chars(&pattern)));
        call(Primitive::CheckedLike, String, Boolean, &[text(&pattern), int(b'!')])
            .check(subjects.iter().map(|word| (text(word), expected(word))));
    }
    for malformed in ["a!", "z!z"] {
        call(Primitive::CheckedLike, String, Boolean, &[text(malformed), int(b'!')])
            .refuses(&["b"]);
    }
}

#[test]
fn invalid_utf8_is_treated_as_by_each_spark_function() {
    let surrogate = || text(b"\xed\xa0\x80");
    let replaced = |count| text("\u{fffd}".repeat(count));
    edit(Primitive::Upper, &[code_point_tables(&[&[]])]).check([(surrogate(), replaced(3))]);
    edit(Primitive::Translate, &[text(""), text("")]).check([(surrogate(), replaced(1))]);
    call(Primitive::Length, String, Int32, &[]).check([(text(b"\x80\xe6ab\xf0"), int(3))]);
    edit(Primitive::Reverse, &[]).check([(text(b"\xc3ab\xf0c"), text(b"\xf0cb\xc3a"))]);
}

#[test]
fn text_that_spark_cannot_hold_fails() {
    edit(Primitive::Repeat, &[int(i32::MAX)]).check([(text("ab"), NULL), (text(""), text(""))]);
    edit(Primitive::PadLeft, &[int(i32::MAX), text("é")]).refuses(&["a"]);
    edit(Primitive::FitVarchar, &[int(2)])
        .check([(text("é   "), text("é ")), (text("abc "), NULL)]);
}

#[test]
fn codes_become_text() {
    call(Primitive::Chr, Int64, String, &[])
        .check([(int(256 + 233), text("é")), (int(-1), text(""))]);
    call(Primitive::HexOfInteger, Int64, String, &[])
        .check([0, 15, 16, -1i64].map(|value| (int(value), text(format!("{value:X}")))));
    edit(Primitive::HexOfBytes, &[]).check([(text(b"\x00\xaf"), text("00AF"))]);
}
