//! Functions of structs, arrays and maps, whose values have the type `Binary`.

use serde::Deserialize;

/// `kernels/expr/nested/opcodes.h` gives the arguments of each.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NestedOp {
    Size,
    Element,
    Field,
    MapKeys,
    MapValues,
    Unrank,
    NewList,
    ListToArray,
    ListToStruct,
    MakeMap,
    Flatten,
    Join,
    SortedIndices,
    EqualIndices,
    OrderKey,
    MakeArray,
    MakeStruct,
    Append,
    Find,
}
