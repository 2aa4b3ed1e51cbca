use attrib_core::{Candidate, Candidates, Dataset, Error, Incident, Indicator, Labelled};
use foldhash::HashMap;

use crate::{Kind, KnowledgeBase, Relation};

/// What the links of one report have in common, besides their group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// They cite this source.
    Cited(u32),
    /// They cite nothing, and start at this group or campaign.
    Uncited(u32),
}

impl KnowledgeBase {
    /// The published reports, as labelled incidents.
    ///
    /// A report is the `uses` links of one group that share a citation, whose name is its id. A
    /// campaign's links go to its group. Links without a citation form one undated report for each
    /// group or campaign.
    pub fn reports(&self) -> Vec<Labelled> {
        let mut owners: HashMap<u32, Vec<u32>> =
            self.entries(Kind::Group).map(|group| (group.index, vec![group.index])).collect();
        for link in
            self.links(Relation::AttributedTo).filter(|link| link.to().kind() == Kind::Group)
        {
            owners.entry(link.from().index).or_default().push(link.to().index);
        }
        let mut sightings = Vec::new();
        for link in self.links(Relation::Uses) {
            let (from, to) = (link.from().index, link.to().index);
            for &group in owners.get(&from).into_iter().flatten() {
                sightings.extend(
                    link.citations().iter().map(|&source| (group, Origin::Cited(source), to)),
                );
                if link.citations().is_empty() {
                    sightings.push((group, Origin::Uncited(from), to));
                }
            }
        }
        sightings.sort_unstable();
        sightings.dedup();
        sightings
            .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
            .map(|report| self.report(report))
            .collect()
    }

    fn report(&self, sightings: &[(u32, Origin, u32)]) -> Labelled {
        let indicator = |&(_, _, used): &(_, _, u32)| match self.entry(used) {
            used if used.kind() == Kind::Technique => Indicator::technique(used.id()),
            used => Indicator::software(used.id()),
        };
        let incident: Incident = sightings.iter().map(indicator).collect();
        let (group, origin, _) = sightings[0];
        let incident = match origin {
            Origin::Cited(source) => {
                let source = &self.tables().sources[source as usize];
                source.year.into_iter().fold(incident.with_id(&source.name), Incident::with_year)
            }
            Origin::Uncited(from) => {
                incident.with_id(&format!("ATT&CK's page on {}", self.entry(from).name()))
            }
        };
        Labelled::new(incident, self.entry(group).id())
    }

    /// The [reports](Self::reports), over the live groups and the unknown candidate.
    ///
    /// # Errors
    /// If the base is a damaged one, whose groups' ids repeat.
    pub fn dataset(&self) -> Result<Dataset, Error> {
        let groups =
            self.entries(Kind::Group).map(|group| Candidate::new(group.id(), group.name()));
        Dataset::new(&Candidates::new(groups.chain([Candidate::unknown()]))?, self.reports())
    }
}
