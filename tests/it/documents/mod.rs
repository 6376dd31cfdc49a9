//! Each format's output, read back by a reader that had no part in writing it.

mod commands;
mod docx;
mod sample;
mod text_formats;
mod xlsx;
mod xlsx_templates;
