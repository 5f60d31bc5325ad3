//! Functions that are one call to a kernel, whatever the types of their operands. `primitives.rs` is
//! their table.

use serde::Deserialize;

pub struct Definition {
    pub operands: &'static [Takes],
    /// What any further operands are, if there may be some.
    pub more: Option<Takes>,
    pub gives: Gives,
    pub interpreter: Interpreter,
    pub effects: &'static [Effect],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    /// A decimal, or any type that is stored as an integer.
    Exact,
    Float,
    /// A string, a binary or a nested value.
    Bytes,
    /// Of the next type that the call names.
    Any,
    /// Not an argument: the storage of the one type that the call names.
    Type,
    /// Not an argument: a byte with the storage of each type that the call names.
    Types,
    /// Not an argument: the time in seconds. A plan cannot carry it, since it may run on another day.
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    /// A value that fits the call's type. The next three may not, and the compiler sees to that.
    Exact,
    /// No more days or months than a 32-bit date and count can lead to.
    Far,
    /// A timestamp, moved by less than a day.
    Shifted,
    Unbounded,
    Float,
    Bytes,
    Any,
}

/// As in `kernels/expr/program.h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpreter {
    /// Inlined into all three, so only for a small function that glances and does not allocate.
    Light,
    Basic,
    Full,
}

/// What a function may do besides giving a value. The less, the cheaper a batch: no wait unless a
/// row may raise or text is allocated, and no validity unless a result may be null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Where Spark throws.
    Fails,
    /// For arguments that are not null.
    GivesNull,
    Allocates,
    /// Without this, the first null argument gives null, and later ones are not evaluated.
    SeesNulls,
    /// It may leave a row to Spark.
    Leaves,
    /// Its time does not depend on the size of its operands.
    Glances,
}

macro_rules! primitives {
    ($(
        $(#[$doc:meta])*
        $name:ident($($_name:ident: $takes:ident),* $(; $_names:ident: $more:ident)?)
            -> $gives:ident, $interpreter:ident $(, $effect:ident)*;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Primitive {
            $($(#[$doc])* $name,)*
        }

        impl Primitive {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn definition(self) -> Definition {
                match self {
                    $(Self::$name => Definition {
                        operands: &[$(Takes::$takes),*],
                        more: [$(Takes::$more)?].first().copied(),
                        gives: Gives::$gives,
                        interpreter: Interpreter::$interpreter,
                        effects: &[$(Effect::$effect),*],
                    },)*
                }
            }
        }
    };
}

include!("primitives.rs");
