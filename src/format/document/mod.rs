//! The formats that render any report as a document or as plain data.

mod csv;
mod docx;
mod html;
mod json;
mod layout;
pub mod markdown;
mod office;
mod palette;
mod pdf;
mod placeholders;
mod widths;
mod xlsx;

pub use csv::Csv;
pub use docx::Docx;
pub use html::Html;
pub use json::Json;
pub use markdown::Markdown;
pub use pdf::Pdf;
pub use placeholders::template_text;
pub use xlsx::Xlsx;
