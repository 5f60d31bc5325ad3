//! What an instruction may do besides giving a value. The less, the cheaper a batch: no wait unless
//! a row may raise or text is allocated, and no validity unless a result may be null.

#[derive(Clone, Copy)]
pub struct Signature {
    pub fails: bool,
    /// For arguments that are not null.
    pub gives_null: bool,
    pub allocates: bool,
    pub nulls: Nulls,
}

/// How a function treats a null argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Nulls {
    /// The result is null, and later arguments are not evaluated.
    Stop,
    /// The function gets it. The result is taken to be null only if an argument is, or `gives_null`.
    Pass,
}

impl Signature {
    /// Has a value for all arguments that are not null.
    pub const TOTAL: Self =
        Self { fails: false, gives_null: false, allocates: false, nulls: Nulls::Stop };
    pub const FAILS: Self = Self { fails: true, ..Self::TOTAL };
    pub const GIVES_NULL: Self = Self { gives_null: true, ..Self::TOTAL };

    pub fn fails_if(fails: bool) -> Self {
        Self { fails, ..Self::TOTAL }
    }
}
