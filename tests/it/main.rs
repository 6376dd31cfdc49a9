//! One test binary, so that the crate is linked once.

mod damaged_input;
mod statuses;
mod support;
