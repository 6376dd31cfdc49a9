//! The reports that see runs against their history.

pub(super) mod parts;
