//! What the compiler must know of each function in `kernels/expr/nested/dispatch.cuh`.

use ferro_column::storage;
use ferro_plan::{DataType, NestedOp};

use crate::kernels::NestedOpcode;
use crate::signature::{Nulls, Signature};

const ALLOCATES: Signature = Signature { allocates: true, ..Signature::TOTAL };
/// Makes a value that can outgrow a Java array, which fails in Spark too.
const GROWS: Signature = Signature { fails: true, ..ALLOCATES };

pub fn signature(function: NestedOp) -> (NestedOpcode, Signature) {
    macro_rules! table {
        ($($($name:ident)|+ => $signature:expr,)+) => {
            match function {
                $($(NestedOp::$name => (NestedOpcode::$name, $signature),)+)+
            }
        };
    }
    table! {
        Size | MapKeys | MapValues | Unrank => Signature::TOTAL,
        Element | Field => Signature::GIVES_NULL,
        Append | Find => Signature { nulls: Nulls::Pass, ..Signature::TOTAL },
        SortedIndices | EqualIndices => ALLOCATES,
        NewList | ListToArray | ListToStruct | MakeMap | Join | OrderKey => GROWS,
        Flatten => Signature { gives_null: true, ..GROWS },
        MakeArray | MakeStruct => Signature { nulls: Nulls::Pass, ..GROWS },
    }
}

/// A function's last operand.
pub fn storages(types: &[DataType]) -> Vec<u8> {
    types.iter().map(|&data_type| storage(data_type) as u8).collect()
}
