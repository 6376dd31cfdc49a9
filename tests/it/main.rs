//! One test binary, so that the crate is linked once.

mod damaged_input;
mod documents;
mod statuses;
mod support;
