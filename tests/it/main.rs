//! One test binary, so that the crate is linked once.

mod statuses;
mod support;
