//! Rust declarations for a kernel header. bindgen would make libclang a prerequisite, and these
//! headers need little:
//!
//! | C++ | Rust |
//! |---|---|
//! | `struct [alignas(N)] S { const T* a; T b[N]; };` | a `repr(C)` struct; one field a declaration |
//! | `enum class E : uint8_t { A, B = 7 };` | an enum whose first variant is the default |
//! | `constexpr int32_t kMaxRows = 64;` | `MAX_ROWS` |
//! | `FERRO_LAUNCHER(name, S);` | `impl Kernel for S`, so a struct serves one launcher |

type Parsed<T> = Result<T, String>;

pub fn generate(header: &str) -> Parsed<String> {
    let lines = header.lines().filter(|line| !line.starts_with('#'));
    let code: Vec<_> = lines.map(|line| line.split("//").next().unwrap_or("")).collect();
    let mut code = code.join(" ");
    for mark in ["{", "}", "(", ")", "[", "]", ";", ",", "*", ":", "="] {
        code = code.replace(mark, &format!(" {mark} "));
    }
    let tokens: Vec<&str> = code.split_whitespace().collect();
    let mut depth = 0;
    let declarations = tokens.split(|token| {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        depth == 0 && *token == ";"
    });
    declarations.map(declaration).collect()
}

fn declaration(tokens: &[&str]) -> Parsed<String> {
    match tokens {
        [] => Ok(String::new()),
        ["struct", name, "{", fields @ .., "}"] => structure(name, "C", fields),
        ["struct", "alignas", "(", align, ")", name, "{", fields @ .., "}"] => {
            structure(name, &format!("C, align({align})"), fields)
        }
        ["enum", "class", name, ":", base, "{", variants @ .., "}"] => Ok(format!(
            "#[repr({})] #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]\n\
             pub enum {name} {{ #[default] {} }}\n",
            scalar(base),
            variants.join(" ")
        )),
        ["constexpr", kind, name, "=", value @ ..] => {
            let value: Vec<_> = value.iter().map(|token| constant(token)).collect();
            Ok(format!("pub const {}: {} = {};\n", constant(name), scalar(kind), value.join(" ")))
        }
        ["FERRO_LAUNCHER", "(", name, ",", args, ")"] => {
            Ok(format!("launcher!({args}, ferro_host_{name}, ferro_cuda_{name});\n"))
        }
        _ => Err(format!("cannot translate `{}`", tokens.join(" "))),
    }
}

fn structure(name: &str, repr: &str, fields: &[&str]) -> Parsed<String> {
    let fields = fields.split(|token| *token == ";").filter(|field| !field.is_empty());
    let fields: String = fields.map(field).collect::<Parsed<_>>()?;
    Ok(format!("#[repr({repr})] #[derive(Clone, Copy, Debug)]\npub struct {name} {{\n{fields}}}\n"))
}

fn field(tokens: &[&str]) -> Parsed<String> {
    match tokens {
        [kind @ .., name, "[", length, "]"] => {
            let length = constant(length);
            let cast = if length.parse::<usize>().is_ok() { "" } else { " as usize" };
            Ok(format!("    pub {name}: [{}; {length}{cast}],\n", rust_type(kind)?))
        }
        [kind @ .., name] => Ok(format!("    pub {name}: {},\n", rust_type(kind)?)),
        [] => Ok(String::new()),
    }
}

fn rust_type(tokens: &[&str]) -> Parsed<String> {
    match tokens {
        [name] => Ok(scalar(name).to_owned()),
        ["const", name, "*"] => Ok(format!("*const {}", scalar(name))),
        [pointee @ .., "const", "*"] => Ok(format!("*const {}", rust_type(pointee)?)),
        [pointee @ .., "*"] => Ok(format!("*mut {}", rust_type(pointee)?)),
        _ => Err(format!("cannot translate the type `{}`", tokens.join(" "))),
    }
}

fn scalar(name: &str) -> &str {
    match name {
        "int8_t" => "i8",
        "int16_t" => "i16",
        "int32_t" | "int" => "i32",
        "int64_t" => "i64",
        "__int128" => "i128",
        "uint8_t" | "char" => "u8",
        "uint16_t" => "u16",
        "uint32_t" => "u32",
        "uint64_t" => "u64",
        "size_t" => "usize",
        "float" => "f32",
        "double" => "f64",
        "void" => "std::ffi::c_void",
        other => other,
    }
}

/// `kMaxRows` becomes `MAX_ROWS`; any other token stays.
fn constant(token: &str) -> String {
    let Some(name) = token.strip_prefix('k') else { return token.to_owned() };
    let mut rust = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !rust.is_empty() {
            rust.push('_');
        }
        rust.push(letter.to_ascii_uppercase());
    }
    rust
}

#[cfg(test)]
mod tests {
    use super::generate;

    #[test]
    fn translates_each_kind_of_declaration() {
        let rust = generate(
            "#pragma once\nconstexpr int32_t kMaxRows = 4;  // note; more\n\
             enum class Mode : uint8_t { A, B };\n\
             struct Args { const int32_t* in; uint8_t** out; double sums[kMaxRows]; };\n\
             FERRO_LAUNCHER(run, Args);",
        )
        .unwrap();
        for expected in [
            "pub const MAX_ROWS: i32 = 4;",
            "pub enum Mode { #[default] A , B }",
            "*const i32",
            "pub out: *mut *mut u8",
            "pub sums: [f64; MAX_ROWS as usize]",
            "launcher!(Args, ferro_host_run, ferro_cuda_run);",
        ] {
            assert!(rust.contains(expected), "{expected} is missing from {rust}");
        }
    }

    #[test]
    fn names_what_it_cannot_translate() {
        assert_eq!(generate("using Id = int;").unwrap_err(), "cannot translate `using Id = int`");
    }
}
