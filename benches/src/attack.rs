//! Loading a full bundle of ATT&CK.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use attrib::kb::{Kind, KnowledgeBase};

use crate::Workload;

pub(crate) fn workload(data: &Path) -> Result<Workload> {
    let (path, mut bundle) = (data.join("data/attack/enterprise-attack-19.1.json.gz"), Vec::new());
    flate2::read::GzDecoder::new(std::fs::File::open(&path)?).read_to_end(&mut bundle)?;
    let run = move || {
        let base = KnowledgeBase::from_bundle(&bundle)?;
        Ok([Kind::Group, Kind::Technique, Kind::Campaign]
            .map(|kind| base.entries(kind).count() as f64)
            .into())
    };
    Ok(Workload {
        peers: vec![("attack.mitreattack_python", 2.0)],
        input: serde_json::to_value(path)?,
        ..Workload::alone("ATT&CK 19.1, loaded and counted".to_owned(), run)
    })
}
