//! XML text that can be edited in place. An element is split into its children only when something
//! inside it is wanted, and whatever is not touched is written back byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use quick_xml::events::Event;

/// An element. It stays valid when the element is moved or taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct At(usize);

pub struct Sheet {
    elements: Vec<Element>,
    /// The elements of the original text that have been split off so far.
    by_offset: BTreeMap<usize, At>,
    original: Arc<String>,
    newline: &'static str,
    /// How this text ends an element that holds nothing.
    empty_end: &'static str,
}

struct Element {
    parent: Option<At>,
    /// What lies between it and the tag before it.
    lead: String,
    /// From `<` to `>`.
    tag: String,
    /// Up to and including the end tag.
    inside: Inside,
}

enum Inside {
    Whole(Arc<String>, Range<usize>),
    /// The children, then the text after the last.
    Split(Vec<At>, String),
}

impl Sheet {
    /// Holds the root element and the text around it.
    pub const DOCUMENT: At = At(0);

    /// The text must be well formed.
    pub fn new(original: Arc<String>) -> Sheet {
        let mark = original.len() - original.trim_start_matches('\u{feff}').len();
        let is_crlf = original.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let is_tight = original.find("/>").is_some_and(|end| !original[..end].ends_with(' '));
        let inside = Inside::Whole(Arc::clone(&original), mark..original.len());
        let document =
            Element { parent: None, lead: String::new(), tag: original[..mark].to_owned(), inside };
        Sheet {
            elements: vec![document],
            by_offset: BTreeMap::new(),
            original,
            newline: if is_crlf { "\r\n" } else { "\n" },
            empty_end: if is_tight { "/>" } else { " />" },
        }
    }

    /// The element that starts here in the original text, not counting a byte order mark.
    pub fn at_offset(&mut self, offset: usize) -> Option<At> {
        let offset = offset + self.elements[0].tag.len();
        self.children(Sheet::DOCUMENT);
        loop {
            let (&start, &nearest) = self.by_offset.range(..=offset).next_back()?;
            if start == offset {
                return Some(nearest);
            }
            matches!(self.elements[nearest.0].inside, Inside::Whole(..)).then_some(())?;
            self.children(nearest);
        }
    }

    pub fn name(&self, at: At) -> &str {
        let tag = self.elements[at.0].tag.trim_start_matches('<');
        &tag[..tag.find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or(tag.len())]
    }

    pub fn parent(&self, at: At) -> Option<At> {
        self.elements[at.0].parent
    }

    pub fn children(&mut self, at: At) -> &[At] {
        if let Inside::Whole(text, range) = &self.elements[at.0].inside {
            let (text, range) = (Arc::clone(text), range.clone());
            self.elements[at.0].inside = self.split(at, &text, range);
        }
        match &self.elements[at.0].inside {
            Inside::Split(children, _) => children,
            Inside::Whole(..) => &[],
        }
    }

    /// Follows names joined by `/`.
    pub fn find(&mut self, from: At, path: &str) -> Option<At> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(from, |at, name| {
            let children = self.children(at).to_vec();
            children.into_iter().find(|child| self.name(*child) == name)
        })
    }

    /// The children of the element at a path; none if it is missing.
    pub fn list(&mut self, from: At, path: &str) -> Vec<At> {
        self.find(from, path).map(|at| self.children(at).to_vec()).unwrap_or_default()
    }

    /// The element and all that it holds, in order.
    pub fn with_contents(&mut self, at: At) -> Vec<At> {
        let (mut found, mut waiting) = (Vec::new(), vec![at]);
        while let Some(at) = waiting.pop() {
            found.push(at);
            waiting.extend(self.children(at).iter().rev());
        }
        found
    }

    /// As written, with its quotes.
    pub fn quoted(&self, at: At, name: &str) -> Option<&str> {
        let tag = &self.elements[at.0].tag;
        Some(&tag[value_range(tag, name)?])
    }

    /// As written, with any escapes left in.
    pub fn attribute(&self, at: At, name: &str) -> Option<&str> {
        self.quoted(at, name).map(|quoted| &quoted[1..quoted.len() - 1])
    }

    pub fn number(&self, at: At, name: &str) -> Option<f64> {
        crate::parameters::saved_number(self.attribute(at, name)?)
    }

    pub fn number_at(&mut self, from: At, path: &str) -> Option<f64> {
        self.find(from, path).and_then(|at| self.number(at, "Value"))
    }

    /// One above the highest `Id` in a list.
    pub fn free_id(&mut self, list: At) -> u64 {
        let children = self.children(list).to_vec();
        let ids = children.into_iter().filter_map(|child| self.number(child, "Id"));
        ids.map(|id| (id as u64).saturating_add(1)).max().unwrap_or(0)
    }

    pub fn text(&self, at: At) -> String {
        let mut text = String::new();
        self.write(at, &mut text);
        text
    }

    /// A new element, not attached yet, from text that is laid out for its place.
    pub fn parse(&mut self, lead: &str, xml: &str) -> Option<At> {
        let text = Arc::new(format!("{lead}{xml}"));
        let Inside::Split(found, _) = self.split(Sheet::DOCUMENT, &text, 0..text.len()) else {
            return None;
        };
        let at = *found.first()?;
        self.elements[at.0].parent = None;
        Some(at)
    }

    /// The same, with the text's lines ended and indented as this parent's children are.
    pub fn parse_for(&mut self, parent: At, xml: &str) -> Option<At> {
        let lead = self.lead_below(parent);
        let own_indent = xml
            .rsplit_once('\n')
            .map_or("", |(_, last)| &last[..last.len() - last.trim_start().len()]);
        let lines: Vec<&str> =
            xml.lines().map(|line| line.strip_prefix(own_indent).unwrap_or(line)).collect();
        self.parse(&lead, &lines.join(if lead.is_empty() { self.newline } else { &lead }))
    }

    pub fn lead(&self, at: At) -> &str {
        &self.elements[at.0].lead
    }

    pub fn put_quoted(&mut self, at: At, name: &str, quoted: &str) {
        let tag = &mut self.elements[at.0].tag;
        value_range(tag, name).into_iter().for_each(|range| tag.replace_range(range, quoted));
    }

    pub fn put_in(&mut self, parent: At, position: usize, child: At) {
        self.children(parent);
        let end = format!("{}</{}>", self.line_start(parent), self.name(parent));
        let Element { tag, inside: Inside::Split(children, tail), .. } =
            &mut self.elements[parent.0]
        else {
            return;
        };
        if let Some(open) = tag.strip_suffix("/>") {
            (*tag, *tail) = (format!("{}>", open.trim_end()), end);
        }
        children.insert(position.min(children.len()), child);
        self.elements[child.0].parent = Some(parent);
    }

    pub fn take_out(&mut self, child: At) {
        let Some(parent) = self.elements[child.0].parent.take() else { return };
        let Element { tag, inside: Inside::Split(children, tail), .. } =
            &mut self.elements[parent.0]
        else {
            return;
        };
        children.retain(|other| *other != child);
        if children.is_empty() && tail.trim_start().starts_with("</") {
            tag.pop();
            tag.push_str(self.empty_end);
            tail.clear();
        }
    }

    /// The line break and indentation before an element; empty if it does not start a line.
    fn line_start(&self, at: At) -> String {
        let indent = self.lead(at).rsplit_once('\n').map(|(_, indent)| indent);
        let indent = indent.filter(|indent| indent.trim().is_empty());
        indent.map_or(String::new(), |indent| format!("{}{indent}", self.newline))
    }

    fn lead_below(&mut self, parent: At) -> String {
        match (self.children(parent).first().copied(), self.line_start(parent)) {
            (Some(sibling), _) => self.line_start(sibling),
            (None, start) if start.is_empty() => start,
            (None, start) => start + "\t",
        }
    }

    fn split(&mut self, parent: At, text: &Arc<String>, range: Range<usize>) -> Inside {
        let mut reader = quick_xml::Reader::from_str(&text[range.clone()]);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        let (mut children, mut depth, mut last_end) = (Vec::new(), 0, range.start);
        let mut tag = 0..0;
        loop {
            let start = range.start + reader.buffer_position() as usize;
            let event = reader.read_event();
            let end = range.start + reader.buffer_position() as usize;
            match (event, depth) {
                (Ok(Event::Eof) | Err(_), _) | (Ok(Event::End(_)), 0) => break,
                (Ok(Event::Start(_)), 0) => (tag, depth) = (start..end, 1),
                (Ok(Event::Empty(_)), 0) => tag = start..end,
                (Ok(Event::Start(_)), _) => depth += 1,
                (Ok(Event::End(_)), _) => depth -= 1,
                _ => continue,
            }
            if depth == 0 {
                let at = At(self.elements.len());
                self.elements.push(Element {
                    parent: Some(parent),
                    lead: text[last_end..tag.start].to_owned(),
                    tag: text[tag.clone()].to_owned(),
                    inside: Inside::Whole(Arc::clone(text), tag.end..end),
                });
                self.by_offset.extend(Arc::ptr_eq(text, &self.original).then_some((tag.start, at)));
                children.push(at);
                last_end = end;
            }
        }
        Inside::Split(children, text[last_end..range.end].to_owned())
    }

    fn write(&self, at: At, out: &mut String) {
        let Element { tag, inside, .. } = &self.elements[at.0];
        out.push_str(tag);
        match inside {
            Inside::Whole(text, range) => out.push_str(&text[range.clone()]),
            Inside::Split(children, tail) => {
                for child in children {
                    out.push_str(self.lead(*child));
                    self.write(*child, out);
                }
                out.push_str(tail);
            }
        }
    }
}

/// Where an attribute's value lies in a tag, with its quotes.
fn value_range(tag: &str, name: &str) -> Option<Range<usize>> {
    let mut from = 0;
    loop {
        let start = from + tag[from..].find(['"', '\''])?;
        let end = start + 2 + tag[start + 1..].find(&tag[start..=start])?;
        let key = tag[from..start].trim_end().trim_end_matches('=').split_whitespace().next_back();
        if key == Some(name) {
            return Some(start..end);
        }
        from = end;
    }
}
