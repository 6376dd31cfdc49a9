//! A model's reply is untrusted. It is taken apart and written anew, with nothing but text and the given screenshots.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::claims::Claims;
use super::screenshots::{Place, Screenshot};
use super::shelf::Reply;
use crate::format::document::markdown;
use crate::model::Test;
use crate::text;

/// Some models think aloud first, or put their whole answer in a code block.
static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\A\s*(?:<think>.*?</think>)?\s*(?:```(?:markdown|md)\n(.*)\n```\s*|(.*))\z")
        .expect("a valid pattern")
});

/// The reply as a report's body, or why it cannot be one.
pub fn tame(reply: &Reply, test: &Test, screenshots: &[Screenshot]) -> Result<String, String> {
    let plain = text::plain(&reply.text);
    let body =
        WRAPPED.captures(&plain).and_then(|found| found.get(1).or(found.get(2))).map_or("", |body| body.as_str());
    let given = reply.screenshots.iter().filter_map(|(given_as, name)| {
        let same_picture = screenshots.iter().filter(|screenshot| screenshot.name == *name);
        let earlier = reply.screenshots.iter().take_while(|(other, _)| other != given_as);
        Some((given_as.as_str(), same_picture.into_iter().nth(earlier.filter(|(_, other)| other == name).count())?))
    });
    let mut writer = Writer { unused: given.collect(), ..Writer::default() };
    Parser::new_ext(body, Options::ENABLE_TABLES).for_each(|event| writer.take(event));

    let is_active = |event: Event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => !screenshots.iter().any(|own| *own.name == *dest_url),
        event => matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. })),
    };
    if let Some(claimed) = writer.claims.contradiction(test) {
        Err(format!("its reply calls the test {claimed}, but the recorded status is {}", test.status))
    } else if !writer.out.contains(char::is_alphanumeric) {
        Err("its reply is empty".into())
    } else if Parser::new_ext(&writer.out, Options::ENABLE_TABLES).any(is_active) {
        Err("its reply has markup that cannot be shown safely".into())
    } else {
        Ok(writer.out.trim().to_owned())
    }
}

#[derive(Default)]
struct Writer<'a> {
    out: String,
    /// Each open list's next number, or `None` for bullets.
    lists: Vec<Option<u64>>,
    /// What each open item and quotation puts before its lines.
    indents: Vec<String>,
    /// For the next line: the markers of the items that begin with it, and whether a blank line precedes it.
    markers: Vec<(usize, String)>,
    gap: bool,
    /// The line so far as Markdown, then its text that is not yet escaped, then all of its text.
    line: String,
    unescaped: String,
    words: String,
    code: Option<String>,
    /// How many images are open. Their descriptions are dropped.
    hidden: usize,
    columns: usize,
    unused: Vec<(&'a str, &'a Screenshot)>,
    /// Whose screenshot the step being written shows already.
    shown: Option<Place>,
    under_step_heading: bool,
    claims: Claims,
}

impl Writer<'_> {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.image(&dest_url);
                self.hidden += 1;
            }
            Event::End(TagEnd::Image) => self.hidden -= 1,
            _ if self.hidden > 0 => {}
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some(code) => code.push_str(&text),
                None => self.text(&text),
            },
            Event::Code(code) => {
                self.words.push_str(&code);
                self.markup(&markdown::code(&code));
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text(" "),
            // An element that is only mentioned, as in "the <button> is disabled".
            Event::InlineHtml(tag) if tag[1..].trim_end_matches('>').chars().all(char::is_alphanumeric) => {
                self.text(&tag)
            }
            Event::SoftBreak | Event::HardBreak => self.end_line("  "),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.markup("*"),
            Tag::Strong => self.markup("**"),
            Tag::Paragraph if self.lists.is_empty() && !self.under_step_heading => {
                self.shown = None;
                self.new_block();
            }
            Tag::Paragraph => self.new_block(),
            Tag::Heading { level, .. } => {
                self.new_block();
                (self.shown, self.under_step_heading) = (None, level > HeadingLevel::H2);
            }
            Tag::CodeBlock(_) => {
                self.new_block();
                self.code = Some(String::new());
            }
            Tag::BlockQuote(_) => {
                self.new_block();
                self.indents.push("> ".into());
            }
            Tag::List(first) => {
                self.end_line("");
                self.gap |= self.lists.is_empty() || first.is_some();
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "- ".into(),
                };
                self.shown = self.shown.filter(|_| self.lists.len() > 1 || (self.under_step_heading && marker == "- "));
                self.indents.push(" ".repeat(marker.len()));
                self.markers.push((self.indents.len() - 1, marker));
            }
            Tag::Table(alignments) => {
                self.new_block();
                self.columns = alignments.len();
            }
            Tag::TableHead | Tag::TableRow => {
                self.shown = None;
                self.markup("| ");
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis => self.markup("*"),
            TagEnd::Strong => self.markup("**"),
            TagEnd::Paragraph | TagEnd::Table => self.new_block(),
            TagEnd::Heading(level) => {
                self.markup("");
                let (title, level) = (std::mem::take(&mut self.line), level as usize);
                self.claims.heading(level, std::mem::take(&mut self.words));
                // The report has its title already.
                if level > 1 || !self.out.is_empty() {
                    self.put(&format!("{} {title}", "#".repeat(level.max(2))));
                }
                self.gap = true;
            }
            TagEnd::CodeBlock => {
                markdown::code_block(&self.code.take().unwrap_or_default()).lines().for_each(|line| self.put(line));
                self.gap = true;
            }
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.end_line("");
                self.indents.pop();
                self.markers.retain(|(depth, _)| *depth < self.indents.len());
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.gap |= self.lists.is_empty();
            }
            TagEnd::TableCell => {
                self.markup(" | ");
                self.words.push_str(": ");
            }
            TagEnd::TableHead => {
                self.end_line("");
                self.put(&format!("|{}", " --- |".repeat(self.columns)));
            }
            TagEnd::TableRow => self.end_line(""),
            _ => {}
        }
    }

    /// Each screenshot is shown once, and a step shows only its own.
    fn image(&mut self, address: &str) {
        let name = address.trim_start_matches("./");
        let fits = |(given_as, screenshot): &(&str, &Screenshot)| {
            *given_as == name && self.shown.is_none_or(|place| place == screenshot.place)
        };
        if let Some(index) = self.unused.iter().position(fits).filter(|_| self.hidden == 0) {
            let (_, screenshot) = self.unused.remove(index);
            self.shown = Some(screenshot.place);
            self.markup(&screenshot.markdown());
        }
    }

    fn text(&mut self, text: &str) {
        self.unescaped.extend(text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter }));
        self.words.push_str(text);
    }

    /// Text is escaped only here, in one piece, so that no address can be put together from parts.
    fn markup(&mut self, markup: &str) {
        let text = std::mem::take(&mut self.unescaped);
        let space = |is_there: bool| if is_there { " " } else { "" };
        let (before, after) = (text.starts_with(' '), text.ends_with(' ') && !text.trim().is_empty());
        for piece in [space(before), &markdown::escape(&text), space(after), markup] {
            // Two code spans that touch would be read as one.
            let touches = self.line.ends_with('`') && piece.starts_with('`');
            self.line.extend([space(touches), piece]);
        }
    }

    fn new_block(&mut self) {
        self.end_line("");
        self.gap = true;
    }

    fn end_line(&mut self, ending: &str) {
        self.markup("");
        let line = std::mem::take(&mut self.line);
        let is_in_a_step = self.lists.len() > 1 || self.lists.iter().any(Option::is_some);
        self.claims.line(&std::mem::take(&mut self.words), is_in_a_step);
        if !line.trim().is_empty() {
            self.put(&[line.trim(), ending].concat());
        }
    }

    fn put(&mut self, line: &str) {
        if std::mem::take(&mut self.gap) {
            self.out.push('\n');
        }
        for (depth, indent) in self.indents.iter().enumerate() {
            self.out.push_str(self.markers.iter().find(|(at, _)| *at == depth).map_or(indent, |(_, marker)| marker));
        }
        self.markers.clear();
        self.out.extend([line, "\n"]);
    }
}
