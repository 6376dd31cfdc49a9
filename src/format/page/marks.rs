//! The small pieces that the plain HTML is made of. They carry their colours as attributes, which no policy blocks.

use maud::{Markup, Render, html};

use crate::model::Status;
use crate::text;

pub fn colour(status: Status) -> &'static str {
    match status {
        Status::Passed => "#2b9457",
        Status::Failed => "#d63c3c",
        Status::Warning => "#c98a0b",
        Status::Broken => "#8a55d6",
        Status::Skipped => "#87909c",
    }
}

/// A status's own shape.
pub fn icon(status: Status) -> Markup {
    html! {
        svg class={ "icon " (status.name()) } width="16" height="16" color=(colour(status)) role="img" aria-label=(status) {
            use href={ "#icon-" (status.name()) } {}
        }
    }
}

/// A link into the test list. The script gives it its address, so that it is plain text where none runs.
pub fn list_link(params: &str, content: impl Render) -> Markup {
    html! { a data-href={ "#tests?" (params) } { (content) } }
}

/// A link if `url` is a web address, else nothing.
pub fn web_link(url: Option<&str>, content: impl Render) -> Option<Markup> {
    url.filter(|url| text::is_web_url(url)).map(|url| html! { a href=(url) rel="noreferrer" { (content) } })
}

/// With dots between them.
pub fn dotted(parts: impl IntoIterator<Item = Markup>) -> Markup {
    html! {
        @for (index, part) in parts.into_iter().enumerate() {
            @if index > 0 { span.dot aria-hidden="true" { " · " } }
            (part)
        }
    }
}
