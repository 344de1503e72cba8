//! How a branch ends.

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    /// It got somewhere, so the tree starts again from its top.
    Success,
    Failure,
}

impl Status {
    pub fn of(got_somewhere: bool) -> Self {
        if got_somewhere { Self::Success } else { Self::Failure }
    }
}
