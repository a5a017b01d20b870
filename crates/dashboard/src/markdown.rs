//! Shows a page of the workspace. HTML in it is text, and it can load nothing.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

pub fn render(text: &str) -> Markup {
    let lower = |level| HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6);
    // For each link that is open, whether it leads to the web. Those to other files are only text.
    let mut links = Vec::new();
    let events = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
                links.push(is_web);
                is_web.then_some(event)
            }
            Event::End(TagEnd::Link) => links.pop()?.then_some(event),
            Event::Start(Tag::Heading { level, .. }) => Some(Event::Start(Tag::Heading {
                level: lower(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            })),
            Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lower(level)))),
            other => Some(other),
        });
    let mut page = String::new();
    html::push_html(&mut page, events);
    PreEscaped(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_page_runs_or_loads() {
        let page = render("<script>a</script>\n\n<b>b</b> ![c](https://x/y.png) [d](javascript:e) [f](https://x) **g**").0;
        let expected = "<p>&lt;script&gt;a&lt;/script&gt;\n</p>\n\
                        <p>&lt;b&gt;b&lt;/b&gt; c d <a href=\"https://x\">f</a> <strong>g</strong></p>\n";
        assert_eq!(page, expected);
    }
}
