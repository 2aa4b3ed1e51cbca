use foldhash::HashMap;

use crate::ids::{find_ids, older_id};
use crate::tables::Status;
use crate::{Entry, Kind, KnowledgeBase};

/// No name is longer, so longer text has no near match.
const LONGEST_NAME: usize = 120;
const REMEMBERED_MISTAKES: usize = 10_000;

/// What an id or a name turned out to mean.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lookup<'a> {
    /// This live entry.
    Found(Entry<'a>),
    /// An entry that was revoked in favour of this one.
    Revoked(Entry<'a>),
    /// An id newer than the base, which knows it as this entry.
    Newer(Entry<'a>),
    /// This entry, which was withdrawn with no successor.
    Retired(Entry<'a>),
    /// Any of these.
    Ambiguous(Vec<Entry<'a>>),
    /// Nothing.
    Unknown,
}

impl<'a> Lookup<'a> {
    /// The one live entry that is meant, if there is one.
    pub fn entry(&self) -> Option<Entry<'a>> {
        match self {
            Self::Found(entry) | Self::Revoked(entry) | Self::Newer(entry) => Some(*entry),
            Self::Retired(_) | Self::Ambiguous(_) | Self::Unknown => None,
        }
    }
}

/// A name in the form in which names are compared: without case, spaces and hyphens.
pub fn folded(name: &str) -> String {
    let matters = |c: &char| !c.is_whitespace() && !"-_‐‑–".contains(*c);
    name.chars().filter(matters).flat_map(char::to_lowercase).collect()
}

impl KnowledgeBase {
    /// Finds an entry of one of these kinds by id, name or alias. Text with one id in it, such as
    /// "T1059.001: PowerShell", means that id. A sub-technique also answers to "Parent: Name".
    ///
    /// A name that fits several entries is [`Ambiguous`](Lookup::Ambiguous), never a guess.
    pub fn lookup(&self, text: &str, kinds: &[Kind]) -> Lookup<'_> {
        let by_id = |id: &str| {
            let entry = self.entry(*self.0.by_id.get(id)?);
            kinds.contains(&entry.kind()).then(|| self.follow(entry))
        };
        if let Some(found) = by_id(text) {
            return found;
        }
        if let [(_, id)] = &find_ids(text).take(2).collect::<Vec<_>>()[..] {
            let newer = || Some(Lookup::Newer(by_id(older_id(id)?)?.entry()?));
            if let Some(found) = by_id(id).or_else(newer) {
                return found;
            }
        }
        let named = self.names().get(&folded(text)).into_iter().flatten().map(|&at| self.entry(at));
        let meanings: Vec<Lookup<'_>> = named
            .filter(|entry| kinds.contains(&entry.kind()))
            .map(|entry| self.follow(entry))
            .collect();
        // A withdrawn entry's name counts only if no live entry has it.
        let is_live = |meaning: &&Lookup<'_>| matches!(meaning, Lookup::Found(_));
        let any_live = meanings.iter().any(|meaning| is_live(&meaning));
        let usable =
            || meanings.iter().filter(|m| m.entry().is_some() && (is_live(m) || !any_live));
        let mut entries: Vec<Entry<'_>> = usable().filter_map(Lookup::entry).collect();
        entries.sort_by_key(|entry| entry.index);
        entries.dedup();
        if entries.len() > 1 {
            return Lookup::Ambiguous(entries);
        }
        usable().chain(&meanings).next().cloned().unwrap_or(Lookup::Unknown)
    }

    /// The live entry of one of these kinds that is spelt most like `text`, if any is close.
    pub fn nearest(&self, text: &str, kinds: &[Kind]) -> Option<Entry<'_>> {
        if text.len() > LONGEST_NAME {
            return None;
        }
        let key = format!("{kinds:?}{text}");
        let remembered = self.0.nearest.lock().ok().and_then(|known| known.get(&key).copied());
        let index = remembered.unwrap_or_else(|| {
            let index = self.search(text, kinds).map(|entry| entry.index);
            if let Some(mut known) =
                self.0.nearest.lock().ok().filter(|known| known.len() < REMEMBERED_MISTAKES)
            {
                known.insert(key, index);
            }
            index
        });
        index.map(|index| self.entry(index))
    }

    fn search(&self, text: &str, kinds: &[Kind]) -> Option<Entry<'_>> {
        let wanted = folded(text);
        let parent =
            wanted.split_once('.').and_then(|(parent, _)| self.get(&parent.to_uppercase()));
        if let Some(parent) = parent.filter(|parent| kinds.contains(&parent.kind())) {
            return Some(parent);
        }
        let usable =
            |entry: &Entry<'_>| kinds.contains(&entry.kind()) && entry.row().status == Status::Live;
        let ids = self.all().map(|entry| (entry.id().to_lowercase(), entry));
        let names = self
            .names()
            .iter()
            .flat_map(|(name, all)| all.iter().map(|&at| (name.clone(), self.entry(at))));
        let allowed = (wanted.len() / 3).max(1);
        let distance = |(name, entry): (String, Entry<'_>)| {
            let edits = if wanted.len().min(name.len()) >= 5
                && (name.starts_with(&wanted) || wanted.starts_with(&name))
            {
                allowed.min(name.len().abs_diff(wanted.len()))
            } else if name.len().abs_diff(wanted.len()) <= allowed {
                strsim::osa_distance(&name, &wanted)
            } else {
                return None;
            };
            let common_start = name.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
            (edits <= allowed).then_some((edits, std::cmp::Reverse(common_start), entry.index))
        };
        let best = ids.chain(names).filter(|(_, entry)| usable(entry)).filter_map(distance).min();
        best.map(|(_, _, index)| self.entry(index))
    }

    fn follow<'a>(&'a self, entry: Entry<'a>) -> Lookup<'a> {
        match entry.row().status {
            Status::Live => Lookup::Found(entry),
            Status::Replaced(by) => Lookup::Revoked(self.entry(by)),
            Status::Retired => Lookup::Retired(entry),
        }
    }

    fn names(&self) -> &HashMap<String, Vec<u32>> {
        self.0.by_name.get_or_init(|| {
            let mut names: HashMap<String, Vec<u32>> = HashMap::default();
            for entry in self.all() {
                let full =
                    entry.parent().map(|parent| format!("{}:{}", parent.name(), entry.name()));
                for name in entry.aliases().chain([entry.name()]).chain(full.as_deref()) {
                    names.entry(folded(name)).or_default().push(entry.index);
                }
            }
            names
        })
    }
}
