//! Each format's output, read back by a reader that had no part in writing it.

mod commands;
mod docx;
pub mod sample;
mod text_formats;
mod xlsx;
pub mod xlsx_templates;
