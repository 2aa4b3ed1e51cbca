use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use attrib::kb::{Entry, Kind, KnowledgeBase, Lookup, Relation};
use serde_json::{Value, json};

use crate::console::Console;
use crate::logic::block;
use crate::options::{Format, Global, updated_bundle};
use crate::output::{Output, json_line};

const KINDS: [(&str, Kind); 6] = [
    ("groups", Kind::Group),
    ("techniques", Kind::Technique),
    ("malware", Kind::Malware),
    ("tools", Kind::Tool),
    ("campaigns", Kind::Campaign),
    ("mitigations", Kind::Mitigation),
];

#[derive(clap::Subcommand)]
pub(crate) enum Kb {
    /// Which release of ATT&CK is in use, and what it holds
    #[command(after_help = "Example:\n  attributor kb info --attack mobile-attack.json")]
    Info,
    /// Look up a group, technique, software, campaign or mitigation by any of its names
    #[command(
        alias = "lookup",
        after_help = "Examples:\n  attributor kb show 'Cozy Bear'\n  attributor kb show t1059.001"
    )]
    Show {
        /// An id, a name or an alias
        name: String,
    },
    /// What two groups have in common, and what tells them apart
    #[command(after_help = "Example:\n  attributor kb compare APT28 APT29")]
    Compare {
        /// A group
        first: String,
        /// Another
        second: String,
    },
    /// Download the newest ATT&CK, check it, and use it from now on
    #[command(
        after_help = "The bundle is kept in the folder $ATTRIBUTOR_DATA, or else in `attributor` under your data folder; delete it to return to the embedded base. With --output it is only saved there, for --attack.

Example:
  attributor kb update"
    )]
    Update {
        /// Where the bundle is
        #[arg(long, default_value = KnowledgeBase::LATEST, hide_default_value = true)]
        url: String,
    },
}

impl Kb {
    pub(super) fn run(self, global: &Global, console: &Console) -> Result<()> {
        let results = match self {
            Self::Update { url } => return update(&url, global, console),
            Self::Info => vec![info(&global.base()?, global)],
            Self::Show { name } => {
                let base = global.base()?;
                find(&base, &name, &KINDS.map(|(_, kind)| kind), console)?
                    .into_iter()
                    .map(|entry| show(&base, entry))
                    .collect()
            }
            Self::Compare { first, second } => {
                let base = global.base()?;
                let group = |name: &str| match find(&base, name, &[Kind::Group], console)?[..] {
                    [only] => Ok(only),
                    ref several => bail!("`{name}` could be any of {several:?}; give the id"),
                };
                vec![compare(&base, [group(&first)?, group(&second)?])]
            }
        };
        let shown = |(text, value): &(String, Value)| {
            if global.format == Format::Json { json_line(value) } else { Ok(block(text, "")) }
        };
        let separator = if global.format == Format::Json { "" } else { "\n" };
        Output::put(
            global.output.as_deref(),
            results.iter().map(shown).collect::<Result<Vec<_>>>()?.join(separator),
        )
    }
}

fn update(url: &str, global: &Global, console: &Console) -> Result<()> {
    let target = global
        .output
        .clone()
        .or_else(updated_bundle)
        .context("there is no data folder; set ATTRIBUTOR_DATA")?;
    let old = global.base().unwrap_or_else(|_| KnowledgeBase::embedded());
    let (new, bytes) =
        old.download_successor(url).with_context(|| format!("{url}: nothing was replaced"))?;
    if let Some(folder) = target.parent().filter(|_| global.output.is_none()) {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }
    crate::input::forget_opened();
    Output::put(Some(&target), bytes)?;
    console.note(&format!("{} is now in {}", new.release(), target.display()));
    Ok(())
}

fn info(base: &KnowledgeBase, global: &Global) -> (String, Value) {
    let place =
        global.bundle().map_or("embedded, abridged".to_owned(), |path| path.display().to_string());
    let (mut lines, mut value) =
        (vec![format!("{} ({place})", base.release())], json!(base.release()));
    for (label, count) in KINDS
        .map(|(label, kind)| (label, base.entries(kind).count()))
        .into_iter()
        .chain([("reports", base.reports().len())])
    {
        lines.push(format!("{count:6} {label}"));
        value[label] = count.into();
    }
    lines.push("ATT&CK® is © The MITRE Corporation, and is used with its permission.".to_owned());
    (lines.join("\n"), value)
}

/// Everything that a name can mean.
fn find<'a>(
    base: &'a KnowledgeBase,
    name: &str,
    kinds: &[Kind],
    console: &Console,
) -> Result<Vec<Entry<'a>>> {
    if let Lookup::Ambiguous(entries) = base.lookup(name, kinds) {
        return Ok(entries);
    }
    let mut notes = Vec::new();
    let entry = base.require(name, kinds, &mut notes)?;
    notes.iter().for_each(|note| console.note(note));
    Ok(vec![entry])
}

/// Lists of entries under their labels, as text and into `value`.
fn listed<'a>(
    lists: impl IntoIterator<Item = (String, String, Vec<Entry<'a>>)>,
    lines: &mut Vec<String>,
    value: &mut Value,
) {
    for (label, key, entries) in lists {
        value[key] =
            entries.iter().map(|entry| json!({"id": entry.id(), "name": entry.name()})).collect();
        lines.extend((!entries.is_empty()).then(|| format!("\n{label} ({})", entries.len())));
        lines.extend(entries.iter().map(|entry| format!("  {:10} {}", entry.id(), entry.name())));
    }
}

fn show(base: &KnowledgeBase, entry: Entry<'_>) -> (String, Value) {
    let mut lines = vec![format!("{entry}, a {}", entry.kind()).replace("a malware", "malware")];
    let mut value =
        json!({"id": entry.id(), "name": entry.name(), "kind": entry.kind(), "url": entry.url()});
    let facts: [(_, Vec<&str>); 5] = [
        ("aliases", entry.aliases().collect()),
        ("tactics", entry.tactics().collect()),
        ("platforms", entry.platforms().collect()),
        ("sectors", entry.sectors().collect()),
        ("countries", entry.countries().collect()),
    ];
    for (label, texts) in
        facts.into_iter().filter(|(label, texts)| !texts.is_empty() || *label == "aliases")
    {
        lines.extend((!texts.is_empty()).then(|| format!("  {label:10} {}", texts.join(", "))));
        value[label] = texts.into();
    }
    lines.extend(entry.url().map(|url| format!("  {url}")));
    let relations = [
        (Relation::Uses, "Uses", "Used by"),
        (Relation::AttributedTo, "Attributed to", "Campaigns"),
        (Relation::Mitigates, "Mitigates", "Mitigated by"),
    ];
    let lists = relations.into_iter().flat_map(|(relation, outward, inward)| {
        let all = || base.links(relation);
        [
            (
                outward,
                all()
                    .filter(|link| link.from() == entry)
                    .map(attrib::kb::Link::to)
                    .collect::<Vec<_>>(),
            ),
            (inward, all().filter(|link| link.to() == entry).map(attrib::kb::Link::from).collect()),
        ]
    });
    let labelled = lists.filter(|(_, entries)| !entries.is_empty()).map(|(label, mut entries)| {
        entries.dedup();
        (label.to_owned(), label.to_lowercase().replace(' ', "_"), entries)
    });
    listed(labelled, &mut lines, &mut value);
    (lines.join("\n"), value)
}

fn compare(base: &KnowledgeBase, groups: [Entry<'_>; 2]) -> (String, Value) {
    let [first, second] = groups.map(|group| {
        let campaigns: Vec<_> = base
            .links(Relation::AttributedTo)
            .filter(|link| link.to() == group)
            .map(attrib::kb::Link::from)
            .collect();
        let links = base
            .links(Relation::Uses)
            .filter(|link| link.from() == group || campaigns.contains(&link.from()));
        links.map(|link| link.to().id()).collect::<BTreeSet<&str>>()
    });
    let overlap =
        first.intersection(&second).count() as f64 / first.union(&second).count().max(1) as f64;
    let mut lines = vec![format!(
        "{} and {} share {} of what either uses, campaigns included.",
        groups[0],
        groups[1],
        attrib::formats::percent(overlap)
    )];
    let mut value = json!({"first": groups[0].id(), "second": groups[1].id(), "overlap": overlap});
    let lists = [
        ("Both".to_owned(), "both", &first & &second),
        (format!("Only {}", groups[0].name()), "only_first", &first - &second),
        (format!("Only {}", groups[1].name()), "only_second", &second - &first),
    ];
    listed(
        lists.map(|(label, key, ids)| {
            (label, key.to_owned(), ids.into_iter().filter_map(|id| base.get(id)).collect())
        }),
        &mut lines,
        &mut value,
    );
    (lines.join("\n"), value)
}
