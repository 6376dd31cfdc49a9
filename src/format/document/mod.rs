//! The formats that render any report as a document or as plain data.

mod csv;
mod html;
mod json;
mod layout;
pub mod markdown;
mod palette;
mod placeholders;

pub use csv::Csv;
pub use html::Html;
pub use json::Json;
pub use markdown::Markdown;
