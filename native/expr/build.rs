use ferro_plan::Primitive;
use ferro_plan::primitive::{Definition, Effect, Takes};

fn main() {
    let table: String = Primitive::ALL.iter().map(|&primitive| entry(primitive)).collect();
    ferro_build::header("primitives.inc", &table);
    ferro_build::kernels("expr");
}

/// As `kernels/expr/evaluate.cu` reads it.
fn entry(primitive: Primitive) -> String {
    let Definition { operands, interpreter, effects, .. } = primitive.definition();
    let letter = |takes: &Takes| match takes {
        Takes::Exact | Takes::Type | Takes::Clock => 'e',
        Takes::Float => 'f',
        Takes::Bytes | Takes::Types => 'b',
        Takes::Any => 'a',
    };
    let kinds: String = operands.iter().map(letter).collect();
    let [sees_nulls, glances] =
        [Effect::SeesNulls, Effect::Glances].map(|it| effects.contains(&it));
    format!("ENTRY({primitive:?}, {kinds:?}, {interpreter:?}, {sees_nulls}, {glances})\n")
}
