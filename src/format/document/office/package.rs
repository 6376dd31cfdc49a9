//! An Office file: its parts, their types and the relations between them.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::xml::Element;

pub const RELATIONS_NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/// Higher levels take several times as long on a large table, for a file that is hardly smaller.
pub const COMPRESSION: u8 = 2;
const TYPES: &str = "[Content_Types].xml";
const MOST_MEGABYTES: u64 = 256;
const UNSAFE_IN_URL: &AsciiSet =
    &CONTROLS.add(b'"').add(b'<').add(b'>').add(b'\\').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');

pub struct Package {
    parts: IndexMap<String, Vec<u8>>,
}

/// A part that another one refers to.
pub struct Related {
    pub id: String,
    /// The last word of the relation's type, such as `header`.
    pub kind: String,
    pub part: String,
}

impl Package {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        ensure!(
            !bytes.starts_with(b"\xD0\xCF\x11\xE0"),
            "it has a password or is in the format of Office 97; save it anew"
        );
        let mut archive =
            ZipArchive::new(Cursor::new(bytes)).map_err(|_| anyhow!("it is not an Office file, or is damaged"))?;
        let size = archive.decompressed_size().unwrap_or_default();
        let mut room = MOST_MEGABYTES << 20;
        let too_large = || format!("it unpacks to more than {MOST_MEGABYTES} MB");
        ensure!(size < room.into(), too_large());
        let mut parts = IndexMap::new();
        for index in 0..archive.len() {
            let file = archive.by_index(index)?;
            let (name, mut content) = (file.name()?.into_owned(), Vec::new());
            room -= file.take(room).read_to_end(&mut content).with_context(|| format!("{name} is damaged"))? as u64;
            ensure!(room > 0, too_large());
            if !name.ends_with('/') {
                parts.insert(name, content);
            }
        }
        ensure!(parts.contains_key(TYPES), "it is not an Office file");
        Ok(Self { parts })
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in &self.parts {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(COMPRESSION.into())))?;
            zip.write_all(content)?;
        }
        Ok(out.write_all(zip.finish()?.get_ref())?)
    }

    /// The name of the main part, whose content type becomes `wanted`: a `.dotx` or `.xltx` turns into a document.
    pub fn open_as(&mut self, wanted: &str, program: &str) -> Result<String> {
        let main = self.related("", "officeDocument")?.pop().context("it is not an Office file")?;
        let types = self.xml(TYPES)?;
        let named = types.elements().find(|entry| entry.get("PartName") == Some(&format!("/{main}")));
        let entry = named.or_else(|| types.elements().find(|entry| entry.get("Extension") == Some("xml")));
        let found = entry.and_then(|entry| entry.get("ContentType")).unwrap_or_default();
        let family = wanted.rsplitn(3, '.').last().unwrap_or(wanted);
        match found {
            _ if found.contains("macroEnabled") => bail!("it holds macros; save it without them"),
            _ if !found.starts_with(family) => bail!("it is not a file of {program}"),
            _ if found != wanted => self.declare(&main, wanted)?,
            _ => {}
        }
        Ok(main)
    }

    pub fn text(&self, part: &str) -> Result<String> {
        let bytes = self.parts.get(part).with_context(|| format!("its part {part} is missing"))?;
        Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
    }

    pub fn xml(&self, part: &str) -> Result<Element> {
        Element::parse(&self.text(part)?).with_context(|| format!("its part {part} is damaged"))
    }

    pub fn put(&mut self, part: &str, content: impl Into<Vec<u8>>) {
        self.parts.insert(part.into(), content.into());
    }

    pub fn put_xml(&mut self, part: &str, root: &Element) {
        self.put(part, format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{root}"));
    }

    /// Changes a part. One that comes out the same keeps its bytes.
    pub fn edit(&mut self, part: &str, change: impl FnOnce(&mut Element) -> Result<()>) -> Result<()> {
        let before = self.xml(part)?;
        let mut root = before.clone();
        change(&mut root)?;
        if root != before {
            self.put_xml(part, &root);
        }
        Ok(())
    }

    /// Gives a part its content type.
    pub fn declare(&mut self, part: &str, content_type: &str) -> Result<()> {
        self.undeclare(part)?;
        self.edit(TYPES, |types| {
            types.push(Element::new("Override").with("PartName", format!("/{part}")).with("ContentType", content_type));
            Ok(())
        })
    }

    fn undeclare(&mut self, part: &str) -> Result<()> {
        self.edit(TYPES, |types| {
            types.remove(|entry| entry.get("PartName") == Some(&format!("/{part}")));
            Ok(())
        })
    }

    /// A name that is not yet taken: `stem`, a number, `extension`.
    pub fn free_name(&self, stem: &str, extension: &str) -> String {
        let mut names = (1..=self.parts.len() + 1).map(|number| format!("{stem}{number}{extension}"));
        names.find(|name| !self.parts.contains_key(name)).expect("there are more names than parts")
    }

    /// The names of the parts of one content type, given by how it ends.
    pub fn of_type(&self, ending: &str) -> Result<Vec<String>> {
        let types = self.xml(TYPES)?;
        let entries =
            types.elements().filter(|entry| entry.get("ContentType").is_some_and(|name| name.ends_with(ending)));
        let names = entries.filter_map(|entry| Some(entry.get("PartName")?.trim_start_matches('/').to_owned()));
        Ok(names.filter(|name| self.parts.contains_key(name)).collect())
    }

    /// The parts that `from` refers to; an empty `from` is the package itself.
    pub fn relations(&self, from: &str) -> Result<Vec<Related>> {
        let list = self.relations_xml(from)?;
        let related = list.elements().filter_map(|relation| {
            let part = resolve(from, relation.get("Target")?);
            let kind = relation.get("Type")?.rsplit('/').next()?.to_owned();
            self.parts.contains_key(&part).then_some(Related { id: relation.get("Id")?.into(), kind, part })
        });
        Ok(related.collect())
    }

    pub fn related(&self, from: &str, kind: &str) -> Result<Vec<String>> {
        Ok(self
            .relations(from)?
            .into_iter()
            .filter(|related| related.kind == kind)
            .map(|related| related.part)
            .collect())
    }

    pub fn relate(&mut self, from: &str, new: NewRelations) -> Result<()> {
        if new.targets.is_empty() {
            return Ok(());
        }
        let mut list = self.relations_xml(from)?;
        for (index, (target, kind)) in new.targets.into_iter().enumerate() {
            let relation = Element::new("Relationship").with("Id", format!("{}{index}", new.prefix));
            let relation = relation.with("Type", format!("{RELATIONS_NAMESPACE}/{kind}")).with("Target", target);
            list.push(if kind == "hyperlink" { relation.with("TargetMode", "External") } else { relation });
        }
        self.put_xml(&relations_part(from), &list);
        Ok(())
    }

    /// Prepares further relations of `from`.
    pub fn new_relations(&self, from: &str) -> Result<NewRelations> {
        let taken = self.relations_xml(from)?.elements().count();
        Ok(NewRelations { prefix: format!("runform{taken}n"), targets: IndexMap::new() })
    }

    /// Removes a part together with the relation to it.
    pub fn remove(&mut self, from: &str, related: &Related) -> Result<()> {
        self.parts.shift_remove(&related.part);
        self.undeclare(&related.part)?;
        self.edit(&relations_part(from), |list| {
            list.remove(|relation| relation.get("Id") == Some(&related.id));
            Ok(())
        })
    }

    fn relations_xml(&self, from: &str) -> Result<Element> {
        match relations_part(from) {
            part if self.parts.contains_key(&part) => self.xml(&part),
            _ => Ok(Element::new("Relationships")
                .with("xmlns", "http://schemas.openxmlformats.org/package/2006/relationships")),
        }
    }
}

/// Relations that are yet to be added to a part. Each method gives the id to refer to.
pub struct NewRelations {
    prefix: String,
    targets: IndexMap<String, &'static str>,
}

impl NewRelations {
    pub fn link(&mut self, url: &str) -> String {
        self.part("hyperlink", &utf8_percent_encode(url, UNSAFE_IN_URL).to_string())
    }

    pub fn part(&mut self, kind: &'static str, target: &str) -> String {
        let (index, _) = self.targets.insert_full(target.into(), kind);
        format!("{}{index}", self.prefix)
    }
}

fn relations_part(from: &str) -> String {
    let (folder, name) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{name}.rels")
}

fn resolve(from: &str, target: &str) -> String {
    let target = percent_decode_str(target).decode_utf8_lossy();
    let mut path: Vec<&str> = from.split('/').collect();
    path.pop();
    for step in target.split('/') {
        match step {
            "" => path.clear(),
            "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("/")
}
