//! Pointing a set at the new places of its samples.

use setwright_set::{Refusal, Sample};

use super::sheet::At;
use super::{Edited, Editor, IN_LIVE, escaped, lacking};
use crate::file_ref;
use crate::xml::Tree;

/// The `RelativePathType` of a path from the set's own folder, and of having none.
const FROM_DOCUMENT: &str = "1";
const FROM_NOWHERE: &str = "0";

impl Editor<'_> {
    /// Every reference to `lost` comes to mean `found`.
    pub fn relink(&mut self, lost: &Sample, found: &Sample) -> Edited {
        let source = self.source;
        let tree = Tree::parse(source.text(), "Ableton").map_err(|_| lacking("readable set"))?;
        let references = tree.root().find_all("SampleRef");
        for reference in references.filter(|node| file_ref::sample(*node).as_ref() == Some(lost)) {
            let at =
                self.sheet().at_offset(reference.offset()).ok_or_else(|| lacking("such sample"))?;
            let file = self.require(at, "FileRef")?;
            self.point_at(file, found)?;
        }
        Ok(())
    }

    fn point_at(&mut self, file: At, sample: &Sample) -> Edited {
        let relative = sample.relative.as_ref().map(|(_, path)| path.as_str());
        self.put(file, "RelativePathType", relative.map_or(FROM_NOWHERE, |_| FROM_DOCUMENT))?;
        if self.sheet().find(file, "Path").is_some() {
            self.put(file, "Path", &sample.path)?;
            return self.put(file, "RelativePath", relative.unwrap_or_default());
        }
        // The older form's full path is a record of the system's, which cannot be made here.
        let relative = relative.ok_or_else(|| {
            Refusal::unsupported(
                "a set from before Live 11 can be relinked only within its own drive",
            )
            .then(IN_LIVE)
        })?;
        self.put(file, "HasRelativePath", "true")?;
        self.put(file, "Name", &sample.name)?;
        self.empty(file, "RelativePath");
        let list = self.require(file, "RelativePath")?;
        let folders =
            relative.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'));
        for (index, folder) in folders.enumerate() {
            let (id, folder) = (
                self.id_attribute(index as u64),
                escaped(if folder == ".." { "" } else { folder }),
            );
            let element =
                self.new_child(list, &format!("<RelativePathElement{id} Dir=\"{folder}\" />"))?;
            self.recorder.insert(list, index, element);
        }
        Ok(())
    }
}
