//! An index of where each element lies in XML text, built in one pass.
//!
//! The text is never copied, and attributes are parsed only when asked for: most of a set is
//! view state that nobody reads.

use std::borrow::Cow;

use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use setwright_music::excerpt;

use crate::ReadError;
use crate::error::tag;
use crate::limits::{MAX_DEPTH, MAX_ELEMENTS};

pub struct Tree<'a> {
    text: &'a str,
    /// In document order, so an element's descendants follow it directly. Never empty.
    elements: Vec<Element>,
}

#[derive(Clone, Copy)]
struct Element {
    /// The offset of its name, just after the `<`.
    start: u32,
    name_length: u32,
    fingerprint: u32,
    /// Of its name and attributes together.
    tag_length: u32,
    /// The index of the first element that is not inside it.
    after: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    index: u32,
}

impl<'a> Tree<'a> {
    /// The text must be within `MAX_XML_BYTES`. Another root than `root` is refused at once.
    pub fn parse(text: &'a str, root: &str) -> Result<Tree<'a>, ReadError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut tree = Tree { text, elements: Vec::with_capacity(text.len() / 64) };
        let mut reader = quick_xml::Reader::from_str(text);
        // Indentation would otherwise be every second event.
        reader.config_mut().trim_text_start = true;
        let mut open: Vec<u32> = Vec::new();
        loop {
            let (start, has_contents) = match reader.read_event() {
                Ok(Event::Start(start)) => (start, true),
                Ok(Event::Empty(start)) => (start, false),
                Ok(Event::End(_)) => {
                    if let Some(index) = open.pop() {
                        tree.elements[index as usize].after = tree.elements.len() as u32;
                    }
                    continue;
                }
                Ok(Event::Eof) if open.is_empty() && !tree.elements.is_empty() => return Ok(tree),
                Ok(Event::Eof) => return Err(tree.truncated(&open)),
                Ok(_) => continue,
                // Whatever is left unclosed at the last tag was cut off rather than miswritten.
                Err(quick_xml::Error::Syntax(_))
                    if tree.is_last_tag(reader.error_position() as usize) =>
                {
                    return Err(tree.truncated(&open));
                }
                Err(error) => {
                    return Err(
                        tree.malformed(reader.error_position() as usize, &error.to_string())
                    );
                }
            };
            let closing = if has_contents { ">" } else { "/>" };
            let offset = reader.buffer_position() as usize - closing.len() - start.len();
            let name = start.name().into_inner();
            if open.is_empty() && !tree.elements.is_empty() {
                return Err(tree.malformed(offset, "a second root element"));
            } else if open.is_empty() && name != root {
                let line = tree.line(offset);
                let found = format!("its root, at line {line}, is {}, not <{root}>", tag(name));
                return Err(ReadError::NotLive { found });
            } else if open.len() == MAX_DEPTH {
                return Err(ReadError::TooDeep { line: tree.line(offset) });
            } else if tree.elements.len() == MAX_ELEMENTS {
                return Err(ReadError::TooManyElements { line: tree.line(offset) });
            }
            let index = tree.elements.len() as u32;
            tree.elements.push(Element {
                start: offset as u32,
                name_length: name.len() as u32,
                fingerprint: fingerprint(name),
                tag_length: start.len() as u32,
                after: index + 1,
            });
            if has_contents {
                open.push(index);
            }
        }
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, index: 0 }
    }

    pub fn element_count(&self) -> usize {
        self.elements.len()
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn is_last_tag(&self, offset: usize) -> bool {
        !self.text.bytes().skip(offset + 1).any(|byte| byte == b'<')
    }

    fn truncated(&self, open: &[u32]) -> ReadError {
        let innermost = open.last().map(|&index| tag(Node { tree: self, index }.name()));
        ReadError::TruncatedXml {
            line: self.line(self.text.trim_end().len()),
            inside: innermost.unwrap_or_else(|| "its opening lines".into()),
        }
    }

    fn malformed(&self, offset: usize, cause: &str) -> ReadError {
        ReadError::MalformedXml { line: self.line(offset), cause: excerpt(cause, 160) }
    }
}

impl<'a> Node<'a> {
    pub fn name(self) -> &'a str {
        self.slice(self.element().name_length)
    }

    /// The same as comparing `name`, but it rarely waits for the text, which outgrows any cache.
    #[inline(always)]
    pub fn is(self, name: &str) -> bool {
        self.element().fingerprint == fingerprint(name) && self.name() == name
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.descendants(|_| false)
    }

    /// The elements inside this one, in document order. Each is entered only if `enter` says so.
    pub fn descendants(
        self,
        mut enter: impl FnMut(Node<'a>) -> bool,
    ) -> impl Iterator<Item = Node<'a>> {
        let (mut next, after) = (self.index + 1, self.element().after);
        std::iter::from_fn(move || {
            let node = (next < after).then_some(Node { tree: self.tree, index: next })?;
            next = if enter(node) { next + 1 } else { node.element().after };
            Some(node)
        })
    }

    /// The outermost elements of this name, at any depth.
    pub fn find_all(self, name: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.descendants(move |node| !node.is(name)).filter(move |node| node.is(name))
    }

    pub fn child(self, name: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.is(name))
    }

    /// Follows names joined by `/`, where `*` is the first child of any name.
    pub fn at(self, path: &str) -> Option<Node<'a>> {
        path.split('/').try_fold(self, |node, step| match step {
            "*" => node.children().next(),
            name => node.child(name),
        })
    }

    /// The children of the element at a path; none if it is missing.
    pub fn list(self, path: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.at(path).into_iter().flat_map(Node::children)
    }

    /// Names and values, up to the first that is malformed.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let Element { name_length, tag_length, .. } = self.element();
        let mut attributes = Attributes::new(self.slice(tag_length), name_length as usize);
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|attribute| {
            let value = match attribute.value {
                // A stray `&` is kept as it stands.
                Cow::Borrowed(raw) => quick_xml::escape::unescape(raw).unwrap_or(raw.into()),
                owned => owned,
            };
            (attribute.key.into_inner(), value)
        })
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.attributes().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Its `Value` attribute, where Live keeps every scalar.
    pub fn value(self) -> Option<Cow<'a, str>> {
        self.attribute("Value")
    }

    pub fn text_at(self, path: &str) -> Option<Cow<'a, str>> {
        self.at(path)?.value()
    }

    pub fn integer_at(self, path: &str) -> Option<i64> {
        self.text_at(path)?.trim().parse().ok()
    }

    /// The text directly inside an element that has no children, without comments.
    pub fn content(self) -> impl Iterator<Item = &'a str> {
        let Element { start, tag_length, .. } = self.element();
        let mut rest = self.tree.text[(start + tag_length) as usize..].strip_prefix('>');
        std::iter::from_fn(move || {
            let (text, markup) = rest?.split_once('<')?;
            let comment = markup.strip_prefix("!--");
            rest = comment.and_then(|comment| Some(comment.split_once("-->")?.1));
            Some(text)
        })
    }

    /// Where its `<` lies in the text, not counting a byte order mark.
    pub fn offset(self) -> usize {
        self.element().start as usize - 1
    }

    /// The position of each child on the way down to an element inside this one.
    pub fn route_to(self, inner: Node<'a>) -> Vec<usize> {
        let (mut route, mut node) = (Vec::new(), self);
        let holds = |(_, child): &(usize, Node)| inner.index < child.element().after;
        while node.index != inner.index
            && let Some((position, child)) = node.children().enumerate().find(holds)
        {
            route.push(position);
            node = child;
        }
        route
    }

    fn element(self) -> Element {
        self.tree.elements[self.index as usize]
    }

    fn slice(self, length: u32) -> &'a str {
        let start = self.element().start;
        &self.tree.text[start as usize..(start + length) as usize]
    }
}

/// Tells most names apart at no cost: for a literal it is worked out at compile time.
#[inline(always)]
fn fingerprint(name: &str) -> u32 {
    match name.as_bytes() {
        all @ &[first, .., last] => {
            u32::from_le_bytes([first, all[all.len() / 2], last, all.len() as u8])
        }
        _ => 0,
    }
}
