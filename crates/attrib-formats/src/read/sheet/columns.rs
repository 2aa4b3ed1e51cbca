//! What a column's name, or its cells, say that it holds.

use attack_kb::find_ids;
use attrib_core::kind;

use crate::Row;
use crate::table::key;

/// The names of one kind of column: each is a core word, with any of the other words around it.
#[derive(Clone, Copy)]
pub(super) struct Names {
    core: &'static str,
    others: &'static str,
}

pub(super) const INCIDENT: Names = Names {
    core: "incident case campaign ticket report",
    others: "id name number no nr ref reference",
};
pub(super) const ACTOR: Names =
    Names { core: "actor group adversary attribution label", others: "threat id name" };
pub(super) const DATE: Names = Names {
    core: "year date firstseen lastseen timestamp time",
    others: "incident event observed utc",
};
pub(super) const TACTIC: Names =
    Names { core: "tactic phase stage", others: "name id mitre attck attack killchain" };
/// A row is about something that did not happen if such a column says no, or 0.
pub(super) const OBSERVED: Names =
    Names { core: "observed seen used present enabled score count", others: "is was" };
const TECHNIQUES: Names = Names {
    core: "technique ttp attackpattern",
    others: "s id name sub mitre attck attack used observed",
};
const SOFTWARE: Names = Names {
    core: "software malware tool implant",
    others: "s id name family families used observed and mitre attck attacker",
};
const SECTORS: Names =
    Names { core: "sector industry industries", others: "s victim target targeted" };
const COUNTRIES: Names = Names { core: "country countries", others: "code victim target targeted" };
pub(super) const EVIDENCE: [(&str, Names); 4] = [
    (kind::TECHNIQUE, TECHNIQUES),
    (kind::SOFTWARE, SOFTWARE),
    (kind::SECTOR, SECTORS),
    (kind::COUNTRY, COUNTRIES),
];

/// Columns with these words mention techniques that nobody observed.
const COMMENTARY: [&str; 11] = [
    "d3fend",
    "count",
    "descr",
    "comment",
    "note",
    "mitigat",
    "related",
    "url",
    "link",
    "tactic",
    "procedure",
];

impl Names {
    fn fits(self, name: &str) -> bool {
        let name = key(name);
        name.len() < 40 && self.is_hinted(&name) && self.spells(&name)
    }

    /// Whether a name, as names are compared, has a core word anywhere.
    pub(super) fn is_hinted(self, name: &str) -> bool {
        self.core.split(' ').any(|word| name.contains(word))
    }

    fn spells(self, name: &str) -> bool {
        let words = self.core.split(' ').chain(self.others.split(' '));
        name.is_empty()
            || words.filter_map(|word| name.strip_prefix(word)).any(|rest| self.spells(rest))
    }

    /// The column with the first core word that the header has. An id is preferred to a name.
    pub(super) fn find(self, header: &Row) -> Option<usize> {
        let fitting = (0..header.cells().len()).filter(|&at| self.fits(header.cell(at)));
        fitting.min_by_key(|&at| {
            let name = key(header.cell(at));
            (self.core.split(' ').position(|word| name.contains(word)), !name.ends_with("id"))
        })
    }
}

/// The kind of indicator that a caption, such as "Tools used", announces.
pub(in crate::read) fn kind_of(caption: &str) -> Option<&'static str> {
    EVIDENCE.iter().find(|(_, names)| names.fits(caption)).map(|(kind, _)| *kind)
}

pub(super) fn is_commentary(name: &str) -> bool {
    COMMENTARY.iter().any(|word| name.contains(word))
}

/// Whether a cell only stands for nothing.
pub(super) fn is_blank(cell: &str) -> bool {
    cell.len() < 8 && ["", "na", "none", "null", "tbd", "unknown"].contains(&&*key(cell))
        || !cell.contains(char::is_alphanumeric)
}

fn has_technique(cell: &str) -> bool {
    find_ids(cell).any(|(_, id)| id.starts_with('T'))
}

/// The ids and names in a cell. Of an item with an id, only that counts.
pub(in crate::read) fn items(cell: &str) -> Vec<String> {
    let mut all = Vec::new();
    for item in cell.split([',', ';', '|', '\n']).map(crate::read::text::bare) {
        let known = all.len();
        all.extend(find_ids(item).map(|(_, id)| id));
        all.extend((all.len() == known && !is_blank(item)).then(|| item.to_owned()));
    }
    all
}

/// The columns that mostly hold techniques' ids, or else those that are named for techniques.
pub(super) fn technique_columns(header: &Row, below: &[Row]) -> Vec<usize> {
    let names: Vec<String> = header.cells().iter().map(|name| key(name)).collect();
    let is_named = |at: usize| {
        names[at].len() < 40
            && (names[at].contains("technique")
                || ["ttp", "ttps", "mitre", "attck", "mitreattck"].contains(&&*names[at]))
    };
    let holds_ids = |&at: &usize| {
        let filled: Vec<&str> =
            below.iter().map(|row| row.cell(at)).filter(|cell| !is_blank(cell)).collect();
        let is_id = |cell: &&&str| {
            has_technique(cell)
                && (is_named(at) || cell.split_whitespace().count() <= 8 * find_ids(cell).count())
        };
        2 * filled.iter().filter(is_id).count() > filled.len()
    };
    let usable = || (0..names.len()).filter(|&at| !is_commentary(&names[at]));
    let with_ids: Vec<usize> = usable().filter(holds_ids).collect();
    if with_ids.is_empty() { usable().filter(|&at| is_named(at)).collect() } else { with_ids }
}

/// The columns that are headed by an id, and say yes or no below it.
pub(super) fn ticked_columns(header: &Row, below: &[Row]) -> Vec<usize> {
    let columns: Vec<usize> = (0..header.cells().len())
        .filter(|&at| find_ids(header.cell(at)).any(|(_, id)| id.starts_with(['T', 'S'])))
        .collect();
    let cells =
        || below.iter().flat_map(|row| columns.iter().map(|&at| (row.cell(at), row.flag(at))));
    let is_matrix = cells().any(|(_, flag)| flag == Some(true))
        && cells().all(|(cell, flag)| flag.is_some() || is_blank(cell));
    if is_matrix { columns } else { Vec::new() }
}

/// A column that says what kind of indicator another holds, and that other.
pub(super) fn typed_columns(header: &Row, below: &[Row]) -> Option<(usize, usize)> {
    let kinds = header
        .find(&["type", "kind", "category", "indicatortype"])
        .filter(|&at| below.iter().any(|row| kind_of(row.cell(at)).is_some()));
    kinds.zip(header.find(&["value", "indicator", "id", "name"]))
}

/// A title has fewer cells than the rows below it, and a line of prose has commas anywhere.
pub(in crate::read) fn is_header(header: &Row, below: &[Row]) -> bool {
    let filled = |row: &Row| row.cells().iter().filter(|cell| !cell.is_empty()).count();
    let is_name = |cell: &String| !has_technique(cell) && cell.split_whitespace().count() <= 12;
    let most = |test: &dyn Fn(&Row) -> bool| {
        3 * below.iter().filter(|row| test(row)).count() >= 2 * below.len()
    };
    let columns = technique_columns(header, below);
    let is_named = |at: usize| {
        key(header.cell(at)).contains("technique") || key(header.cell(at)).starts_with("ttp")
    };
    let is_regular = most(&|row| row.cells().len() == header.cells().len());
    let has_evidence = if columns.iter().any(|&at| is_named(at)) || SOFTWARE.find(header).is_some()
    {
        is_regular || most(&|row| columns.iter().any(|&at| has_technique(row.cell(at))))
    } else {
        !columns.is_empty() && is_regular && below.len() > 1
    };
    let is_plain = has_evidence
        && header.cells().iter().all(is_name)
        && (filled(header) > 1 || most(&|row| filled(row) == 1));
    is_plain || typed_columns(header, below).is_some() || !ticked_columns(header, below).is_empty()
}
