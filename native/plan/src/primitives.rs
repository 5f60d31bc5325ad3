// Every primitive function: its operands, its result, the smallest interpreter that has it, and its
// effects. `primitive.rs` explains the words, and makes `Primitive` of this table. The build of
// `native/expr` makes the interpreter's dispatch of it, and fails unless each entry has a
// `FERRO_PRIMITIVE` in `kernels/expr` with operands of these kinds. After a semicolon comes an
// operand of which there may be any number.
//
// A `zone` is a constant that `kernels/parse/zone.cuh` describes, `zones` one of `zone_directory.cuh`,
// and `tables` and `zeros` (those of all scripts) are of `code_point_table.cuh`. `valid` is text that
// `ToJavaString` has repaired.

primitives! {
    /// Makes the row odd.
    LeaveToSpark(of: Type) -> Any, Basic, Leaves, GivesNull;

    // Decimals, with 256-bit intermediates. `up` and `down` are exponents of powers of ten.
    WideAdd(a: Exact, b: Exact, a_up: Exact, b_up: Exact, down: Exact) -> Unbounded, Basic, Fails;
    WideMultiply(a: Exact, b: Exact, down: Exact) -> Unbounded, Basic, Fails;
    WideQuotient(a: Exact, b: Exact, a_up: Exact, b_up: Exact, rounding: Exact) -> Unbounded, Basic, Fails;
    WideRemainder(a: Exact, b: Exact, a_up: Exact, b_up: Exact, is_pmod: Exact) -> Unbounded, Basic, Fails;
    /// Rounds half to even.
    KeepDigits(value: Exact, significant: Exact) -> Unbounded, Basic;
    DecimalToFloat(value: Exact, scale: Exact, storage: Exact) -> Float, Basic;
    FloatToDecimal(value: Float, digits: Exact, scale: Exact) -> Unbounded, Basic, Fails, GivesNull;
    RoundFloat(value: Float, digits: Exact, scale: Exact, storage: Exact, rounding: Exact) -> Float, Basic;

    // Doubles.
    FloatRemainder(dividend: Float, divisor: Float) -> Float, Basic, Fails;
    /// Java adds the divisor in the given storage.
    FloatPmod(dividend: Float, divisor: Float, storage: Exact) -> Float, Basic, Fails;
    Floor(x: Float) -> Float, Basic;
    Ceiling(x: Float) -> Float, Basic;
    Rint(x: Float) -> Float, Basic;
    Signum(x: Float) -> Float, Basic;
    Sqrt(x: Float) -> Float, Basic;
    Cbrt(x: Float) -> Float, Basic;
    Pow(x: Float, y: Float) -> Float, Basic;
    Hypot(x: Float, y: Float) -> Float, Basic;
    Exp(x: Float) -> Float, Basic;
    Expm1(x: Float) -> Float, Basic;
    Log(x: Float) -> Float, Basic, GivesNull;
    Log10(x: Float) -> Float, Basic, GivesNull;
    Log1p(x: Float) -> Float, Basic, GivesNull;
    LogBase(base: Float, x: Float) -> Float, Basic, GivesNull;
    Sin(x: Float) -> Float, Basic;
    Cos(x: Float) -> Float, Basic;
    Tan(x: Float) -> Float, Basic;
    Asin(x: Float) -> Float, Basic;
    Acos(x: Float) -> Float, Basic;
    Atan(x: Float) -> Float, Basic;
    Atan2(y: Float, x: Float) -> Float, Basic;
    Sinh(x: Float) -> Float, Basic;
    Cosh(x: Float) -> Float, Basic;
    Tanh(x: Float) -> Float, Basic;
    Asinh(x: Float) -> Float, Basic;
    Acosh(x: Float) -> Float, Basic;
    Atanh(x: Float) -> Float, Basic;
    WidthBucket(value: Float, first: Float, last: Float, count: Exact) -> Exact, Basic, GivesNull;

    // Numbers in other bases.
    InBinary(value: Exact) -> Bytes, Full, Allocates;
    /// Spark's `conv`. A number beyond 64 bits fails, unless it saturates.
    ChangeBase(text: Bytes, from: Exact, to: Exact, saturates: Exact) -> Bytes, Full, Allocates, Fails, GivesNull;

    // Dates. Weeks are those of ISO 8601.
    Year(date: Exact) -> Far, Basic;
    Quarter(date: Exact) -> Far, Basic;
    Month(date: Exact) -> Far, Basic;
    Day(date: Exact) -> Far, Basic;
    DayOfYear(date: Exact) -> Far, Basic;
    Week(date: Exact) -> Far, Basic;
    YearOfWeek(date: Exact) -> Far, Basic;
    StartOfYear(date: Exact) -> Far, Basic;
    StartOfQuarter(date: Exact) -> Far, Basic;
    StartOfMonth(date: Exact) -> Far, Basic;
    EndOfMonth(date: Exact) -> Far, Basic;
    MakeDate(year: Exact, month: Exact, day: Exact) -> Far, Basic, Fails;
    AddMonths(date: Exact, months: Exact) -> Far, Basic;

    // Times, in microseconds. `seconds` have six decimal places.
    ToLocal(instant: Exact, zone: Bytes) -> Shifted, Basic;
    ToUtc(wall_clock: Exact, zone: Bytes) -> Shifted, Basic;
    StartOfDay(date: Exact, zone: Bytes) -> Unbounded, Basic;
    /// Months and days pass on the wall clock.
    AddInterval(instant: Exact, months: Exact, days: Exact, micros: Exact, zone: Bytes) -> Unbounded, Basic;
    /// Each whole 24 hours is a day on the wall clock.
    AddDayTime(instant: Exact, micros: Exact, zone: Bytes) -> Unbounded, Basic;
    /// The unit is a minute, an hour or a day.
    TruncateTime(instant: Exact, unit: Exact, zone: Bytes) -> Unbounded, Basic;
    /// The whole months from one wall-clock time to another.
    MonthsUntil(start: Exact, end: Exact) -> Far, Basic;
    MonthsBetween(end: Exact, start: Exact, rounds: Exact, zone: Bytes) -> Float, Basic, Fails;
    MakeTimestamp(year: Exact, month: Exact, day: Exact, hour: Exact, minute: Exact, seconds: Exact, zone: Bytes) -> Unbounded, Basic, Fails;
    MakeDayTime(days: Exact, hours: Exact, minutes: Exact, seconds: Exact) -> Unbounded, Basic, Fails;
    MakeYearMonth(years: Exact, months: Exact) -> Far, Basic, Fails;
    /// `kernels/parse/time_pattern.cuh` describes a pattern.
    PrintTime(instant: Exact, pattern: Bytes, zone: Bytes) -> Bytes, Full, Allocates;
    ParseTime(text: Bytes, pattern: Bytes, zone: Bytes) -> Unbounded, Full, Fails;

    // Measuring and searching text.
    OctetLength(text: Bytes) -> Exact, Basic, Glances;
    Length(text: Bytes) -> Exact, Basic;
    Ascii(text: Bytes) -> Exact, Basic, Glances;
    StartsWith(text: Bytes, part: Bytes) -> Exact, Basic;
    EndsWith(text: Bytes, part: Bytes) -> Exact, Basic;
    Contains(text: Bytes, part: Bytes) -> Exact, Basic;
    /// The pattern is known to be well formed.
    Like(text: Bytes, pattern: Bytes, escape: Exact) -> Exact, Basic;
    CheckedLike(text: Bytes, pattern: Bytes, escape: Exact) -> Exact, Basic, Fails;
    Locate(start: Exact, part: Bytes, text: Bytes) -> Exact, Basic;
    IsValidUtf8(text: Bytes) -> Exact, Full;
    FindInSet(word: Bytes, list: Bytes) -> Exact, Full;
    Levenshtein(one: Bytes, other: Bytes, limit: Exact) -> Exact, Full, Allocates;
    Luhn(text: Bytes, zeros: Bytes) -> Exact, Full;

    // Views into text.
    Retype(value: Bytes) -> Bytes, Basic, Glances;
    Trim(text: Bytes, unwanted: Bytes) -> Bytes, Basic;
    TrimLeft(text: Bytes, unwanted: Bytes) -> Bytes, Basic;
    TrimRight(text: Bytes, unwanted: Bytes) -> Bytes, Basic;
    TrimSpaces(text: Bytes) -> Bytes, Basic;
    TrimLeftSpaces(text: Bytes) -> Bytes, Basic;
    TrimRightSpaces(text: Bytes) -> Bytes, Basic;
    FitVarchar(text: Bytes, length: Exact) -> Bytes, Basic, Fails;
    SubstringIndex(text: Bytes, delimiter: Bytes, count: Exact) -> Bytes, Basic, Fails;

    // New text. Most can outgrow a Java array, which fails in Spark too.
    Concat(; parts: Bytes) -> Bytes, Basic, Allocates, Fails;
    ConcatWs(separator: Bytes; parts: Bytes) -> Bytes, Basic, Allocates, Fails, SeesNulls;
    Upper(text: Bytes, tables: Bytes) -> Bytes, Basic, Allocates, Fails;
    JavaUpper(text: Bytes, tables: Bytes) -> Bytes, Basic, Allocates, Fails;
    Lower(text: Bytes, tables: Bytes) -> Bytes, Basic, Allocates, Fails;
    InitCap(text: Bytes, tables: Bytes) -> Bytes, Basic, Allocates, Fails;
    PadLeft(text: Bytes, length: Exact, filler: Bytes) -> Bytes, Basic, Allocates, Fails;
    PadRight(text: Bytes, length: Exact, filler: Bytes) -> Bytes, Basic, Allocates, Fails;
    PadChar(text: Bytes, length: Exact) -> Bytes, Basic, Allocates, Fails;
    Repeat(text: Bytes, times: Exact) -> Bytes, Basic, Allocates, Fails;
    Reverse(text: Bytes) -> Bytes, Basic, Allocates;
    Replace(text: Bytes, part: Bytes, replacement: Bytes) -> Bytes, Basic, Allocates, Fails;
    Translate(text: Bytes, from: Bytes, to: Bytes) -> Bytes, Basic, Allocates, Fails;
    Chr(code: Exact) -> Bytes, Basic, Allocates;
    HexOfBytes(value: Bytes) -> Bytes, Basic, Allocates, Fails;
    HexOfInteger(value: Exact) -> Bytes, Basic, Allocates;
    MakeValidUtf8(text: Bytes) -> Bytes, Full, Allocates, Fails;
    ToJavaString(text: Bytes) -> Bytes, Full, Allocates, Fails;
    SplitChars(text: Bytes, limit: Exact) -> Bytes, Full, Allocates, Fails;
    SplitAt(text: Bytes, valid_delimiter: Bytes) -> Bytes, Full, Allocates, Fails;
    Overlay(whole: Bytes, replacement: Bytes, position: Exact, length: Exact, is_text: Exact) -> Bytes, Full, Allocates, Fails;
    PadBytesLeft(value: Bytes, size: Exact, filler: Bytes) -> Bytes, Full, Allocates, Fails;
    PadBytesRight(value: Bytes, size: Exact, filler: Bytes) -> Bytes, Full, Allocates, Fails;
    Soundex(text: Bytes) -> Bytes, Full, Allocates;
    Mask(valid: Bytes, masks: Bytes, tables: Bytes) -> Bytes, Full, Allocates, Fails;

    // Casts to and from text.
    FormatDecimal(value: Exact, scale: Exact, is_plain: Exact) -> Bytes, Basic, Allocates;
    FormatFloat32(value: Float, digits: Exact) -> Bytes, Basic, Allocates;
    FormatFloat64(value: Float, digits: Exact) -> Bytes, Basic, Allocates;
    FormatDate(date: Exact) -> Bytes, Basic, Allocates;
    FormatTimestamp(instant: Exact, zone: Bytes) -> Bytes, Basic, Allocates;
    FormatYearMonth(months: Exact, first_field: Exact, last_field: Exact) -> Bytes, Basic, Allocates;
    FormatDayTime(micros: Exact, first_field: Exact, last_field: Exact) -> Bytes, Basic, Allocates;
    ParseBoolean(text: Bytes) -> Exact, Basic, Fails;
    ParseInteger(text: Bytes, bits: Exact, allows_fraction: Exact) -> Exact, Basic, Fails;
    ParseDecimal(text: Bytes, tables: Bytes, precision: Exact, scale: Exact, any_exponent: Exact) -> Exact, Basic, Fails;
    ParseFloat32(text: Bytes) -> Float, Basic, Fails;
    ParseFloat64(text: Bytes) -> Float, Basic, Fails;
    ParseDate(text: Bytes) -> Exact, Basic, Fails;
    /// Text that gives no date is on today's.
    ParseTimestamp(text: Bytes, zones: Bytes, zone: Bytes, now: Clock) -> Exact, Basic, Fails;
    ParseTimestampNtz(text: Bytes, zones: Bytes) -> Exact, Basic, Fails;

    // Digests and encodings.
    Md5(message: Bytes) -> Bytes, Full, Allocates;
    Sha1(message: Bytes) -> Bytes, Full, Allocates;
    Sha2(message: Bytes, bits: Exact) -> Bytes, Full, Allocates, GivesNull;
    Crc32(message: Bytes) -> Exact, Full;
    Base64(value: Bytes, breaks_lines: Exact) -> Bytes, Full, Allocates, Fails;
    Unbase64(text: Bytes, is_strict: Exact) -> Bytes, Full, Allocates, Fails;
    Unhex(text: Bytes) -> Bytes, Full, Allocates, Fails;
    UrlEncode(valid: Bytes) -> Bytes, Full, Allocates, Fails;
    UrlDecode(valid: Bytes, zeros: Bytes) -> Bytes, Full, Allocates, Fails;
    ParseUrl(valid: Bytes, part: Exact, is_strict: Exact, fatal_fails: Exact) -> Bytes, Full, Fails, GivesNull;
    Encode(valid: Bytes, charset: Exact) -> Bytes, Full, Allocates, Fails;
    Decode(value: Bytes, charset: Exact) -> Bytes, Full, Allocates, Fails;

    // Regular expressions. `kernels/expr/regex/pattern.cuh` describes a pattern, which saves so many
    // `groups`. What is extracted is the saved group if there is one, and else the whole match.
    RegexFind(text: Bytes, pattern: Bytes, groups: Exact) -> Exact, Full, Allocates, Fails;
    RegexPosition(text: Bytes, pattern: Bytes, groups: Exact) -> Exact, Full, Allocates, Fails;
    RegexExtract(text: Bytes, pattern: Bytes, groups: Exact) -> Bytes, Full, Allocates, Fails;
    RegexExtractAll(text: Bytes, pattern: Bytes, groups: Exact) -> Bytes, Full, Allocates, Fails;
    RegexSplit(text: Bytes, pattern: Bytes, groups: Exact, limit: Exact) -> Bytes, Full, Allocates, Fails;
    RegexReplace(text: Bytes, pattern: Bytes, groups: Exact, replacement: Bytes, start: Exact) -> Bytes, Full, Allocates, Fails;

    // JSON.
    /// `kernels/expr/json/path.cuh` describes a path. Only an empty one needs the table of the units
    /// in Java's names.
    JsonGet(text: Bytes, path: Bytes, name_parts: Bytes) -> Bytes, Full, Allocates, Fails, GivesNull;
    JsonArrayLength(text: Bytes) -> Exact, Full, Allocates, Fails, GivesNull;
    JsonObjectKeys(text: Bytes) -> Bytes, Full, Allocates, Fails, GivesNull;
    /// The object or array that the text starts with, as a `value` for the next four.
    JsonDocument(text: Bytes) -> Bytes, Full, Leaves;
    /// The places of an object's fields that have these names, which are an array.
    JsonFields(value: Bytes, names: Bytes) -> Bytes, Full, Allocates, Leaves;
    /// The places of an array's elements, or of an object's names and values in turn. Each takes 8 bytes.
    JsonItems(value: Bytes, of_object: Exact) -> Bytes, Full, Allocates, Leaves;
    /// The index must be that of a place.
    JsonPart(value: Bytes, places: Bytes, index: Exact) -> Bytes, Full, GivesNull, Glances;
    /// What a string holds, or any other value as Jackson writes it, which takes Java's digits of floats.
    JsonText(value: Bytes, digits: Exact) -> Bytes, Full, Allocates, Leaves;
    JsonQuote(valid: Bytes) -> Bytes, Full, Allocates, Fails;

    // Variants. `kernels/expr/variant/primitives.cuh` says what a place is.
    VariantParse(text: Bytes) -> Bytes, Full, Allocates, Leaves;
    /// From the struct that a file keeps, which `kernels/expr/variant/shredded.cuh` describes.
    VariantRebuild(stored: Bytes, shape: Bytes) -> Bytes, Full, Allocates, Leaves;
    VariantKind(whole: Bytes, place: Exact) -> Exact, Full, Leaves, Glances;
    /// These two give a place, or null if there is no such part.
    VariantField(whole: Bytes, place: Exact, name: Bytes) -> Exact, Full, GivesNull, Leaves, Glances;
    VariantItem(whole: Bytes, place: Exact, index: Exact, of_object: Exact) -> Exact, Full, GivesNull, Leaves, Glances;
    VariantCount(whole: Bytes, place: Exact) -> Exact, Full, Glances;
    VariantName(whole: Bytes, place: Exact, index: Exact) -> Bytes, Full, Leaves, Glances;
    VariantInteger(whole: Bytes, place: Exact) -> Exact, Full, Glances;
    VariantReal(whole: Bytes, place: Exact) -> Float, Full, Glances;
    VariantBytes(whole: Bytes, place: Exact) -> Bytes, Full, Glances;
    /// A part as a variant of its own.
    VariantCopy(whole: Bytes, place: Exact) -> Bytes, Full, Allocates, Leaves;
    VariantJson(whole: Bytes, place: Exact, digits: Exact) -> Bytes, Full, Allocates, Leaves;

    // Structs, arrays and maps. They are few, since the plugin composes Spark's from these and loops.
    Size(array: Bytes) -> Exact, Light, Glances;
    /// Null outside the array.
    Element(of: Type, array: Bytes, index: Exact) -> Any, Light, GivesNull, Glances;
    Field(of: Type, fields: Bytes, index: Exact, count: Exact) -> Any, Light, GivesNull, Glances;
    MapKeys(map: Bytes) -> Bytes, Light, Glances;
    MapValues(map: Bytes) -> Bytes, Light, Glances;
    MakeArray(of: Type; elements: Any) -> Bytes, Full, Allocates, Fails, SeesNulls;
    MakeStruct(of: Types; fields: Any) -> Bytes, Full, Allocates, Fails, SeesNulls;
    MakeMap(keys: Bytes, values: Bytes) -> Bytes, Full, Allocates, Fails;
    /// A list is an array or a struct in the making. It grows in place, so each state has one use.
    NewList(capacity: Exact) -> Bytes, Full, Allocates, Fails;
    Append(of: Types, list: Bytes; items: Any) -> Bytes, Light, SeesNulls, Glances;
    ListToArray(of: Type, list: Bytes) -> Bytes, Full, Allocates, Fails;
    ListToStruct(of: Types, list: Bytes) -> Bytes, Full, Allocates, Fails;
    /// Until `EndFold`, what the row allocates lasts only until the end of the step after its own.
    BeginFold() -> Bytes, Full, Allocates;
    /// Gives `after`.
    EndStep(fold: Bytes, before: Bytes, after: Bytes) -> Bytes, Full, SeesNulls, GivesNull, Glances;
    /// Gives a copy of the value.
    EndFold(fold: Bytes, value: Bytes) -> Bytes, Full, Allocates, SeesNulls, GivesNull;
    /// Null if one of the arrays is.
    Flatten(of: Type, arrays: Bytes) -> Bytes, Full, Allocates, Fails, GivesNull;
    /// Leaves out nulls.
    Join(strings: Bytes, separator: Bytes) -> Bytes, Full, Allocates, Fails;
    /// The first index, or -1. Null finds null.
    Find(of: Type, array: Bytes, item: Any) -> Exact, Full, SeesNulls;
    /// Stable.
    SortedIndices(of: Type, array: Bytes, descends: Exact, nulls_first: Exact, signed_zeros: Exact) -> Bytes, Full, Allocates;
    /// For each element, the index of the first or the last that equals it.
    EqualIndices(of: Type, array: Bytes, wants_last: Exact) -> Bytes, Full, Allocates;
    /// The types are those of the parts of the shape.
    OrderKey(of: Types, value: Bytes, shape: Bytes, attaches_value: Exact) -> Bytes, Full, Allocates, Fails;
    /// The value that `OrderKey` attached.
    Unrank(key: Bytes) -> Bytes, Full, Glances;
}
