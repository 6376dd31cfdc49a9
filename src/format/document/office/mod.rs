//! What Word and Excel files have in common: a zip of XML parts, text in runs, and charts.
//!
//! Templates are edited part by part, because libraries that load a whole document drop what they do not know.

pub mod chart;
pub mod package;
pub mod runs;
pub mod xml;
