//! The tables behind [`Techniques`](super::Techniques), arranged by technique so that an incident
//! touches only the groups and reports that share one with it.

use std::ops::Range;

use attrib_core::{Incident, Symbols, kind};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::TechniqueWeights;

/// How many background observations each group starts with, in its reports and in its malware.
const STRENGTH: [f64; 2] = [400.0, 200.0];
/// Evidence counts in full from this many techniques up.
const ENOUGH_TECHNIQUES: f64 = 4.0;

/// Rows are padded to a multiple of this, so that vector loops have no remainder.
const LANES: usize = 16;

/// What is known of one group. Techniques are positions in the vocabulary, parents included.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Group {
    pub(super) reports: Vec<Report>,
    /// The techniques of each of its malware families.
    pub(super) malware: Vec<Vec<u32>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) id: Option<String>,
    pub(super) techniques: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Vocabulary {
    positions: Symbols,
    parents: Vec<Option<u32>>,
}

/// A technique of the incident, or the parent of one.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) technique: u32,
    /// Its confidence as given; 0 for a parent that was only implied.
    given: f64,
    /// The largest of that and its sub-techniques' confidences.
    implied: f64,
}

impl Vocabulary {
    pub(super) fn new(ids: &[String]) -> Self {
        let positions: Symbols = ids.iter().collect();
        let parents = ids.iter().map(|id| positions.position(id.split_once('.')?.0)).collect();
        Self { positions, parents }
    }

    /// The techniques and their parents, each once and in order.
    pub(super) fn terms<'a>(&self, techniques: impl Iterator<Item = (&'a str, f64)>) -> Vec<Term> {
        // Each technique's place among the terms, plus one.
        let (mut terms, mut places) = (Vec::with_capacity(64), vec![0u32; self.parents.len()]);
        let mut add = |technique: u32, given: f64, implied: f64| {
            let place = &mut places[technique as usize];
            if *place == 0 {
                terms.push(Term { technique, given, implied });
                *place = terms.len() as u32;
            } else {
                let term = &mut terms[*place as usize - 1];
                (term.given, term.implied) = (term.given.max(given), term.implied.max(implied));
            }
        };
        techniques.filter_map(|(id, given)| Some((self.position(id)?, given))).for_each(
            |(technique, given)| {
                add(technique, given, given);
                self.parents[technique as usize]
                    .into_iter()
                    .for_each(|parent| add(parent, 0.0, given));
            },
        );
        // Sorting plain integers is several times faster than sorting the terms.
        let mut order: Vec<u32> = terms.iter().map(|term| term.technique).collect();
        order.sort_unstable();
        order.into_iter().map(|technique| terms[places[technique as usize] as usize - 1]).collect()
    }

    #[inline(always)]
    pub(super) fn position(&self, id: &str) -> Option<u32> {
        self.positions.position(id)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    pub(super) vocabulary: Vocabulary,
    columns: Vec<Column>,
    /// For each group, the log ratio of a technique that it has never shown: in reports, in malware.
    unseen: Vec<[f64; 2]>,
    /// For each group, its reports among all.
    pub(super) report_ranges: Vec<Range<usize>>,
    inverse_report_norms: Vec<f64>,
}

/// What is known of one technique.
#[derive(Clone, Debug, Default)]
struct Column {
    idf: f64,
    /// 1 if any group has it in a report, and 1 if any has it in malware.
    known: [f64; 2],
    groups: Vec<Posting>,
    /// If many groups have a posting, all of them again as full rows, for vector instructions. Single
    /// precision keeps the table in the cache.
    dense: Option<[Vec<f32>; 4]>,
    reports: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Posting {
    group: usize,
    /// What it adds to the two log ratios, to the cosine with the profile, and to the mean cosine.
    values: [f64; 4],
}

impl Column {
    fn densify(&mut self, groups: usize) {
        if self.groups.len() * 4 > groups {
            let mut rows = [(); 4].map(|()| vec![0.0; groups.next_multiple_of(LANES)]);
            for Posting { group, values } in &self.groups {
                rows.iter_mut().zip(values).for_each(|(row, value)| row[*group] = *value as f32);
            }
            self.dense = Some(rows);
        }
    }

    #[inline(always)]
    #[expect(clippy::many_single_char_names, reason = "a weighted sum of four rows")]
    fn add_to(&self, scores: &mut [f64], [a, b, c, d]: [f64; 4]) {
        let Some(rows) = &self.dense else {
            for Posting { group, values: [w, x, y, z] } in &self.groups {
                scores[*group] += (a * w + c * y) + (b * x + d * z);
            }
            return;
        };
        let (count, [a, b, c, d]) = (scores.len(), [a as f32, b as f32, c as f32, d as f32]);
        let (w, x, y, z) =
            (&rows[0][..count], &rows[1][..count], &rows[2][..count], &rows[3][..count]);
        for at in 0..count {
            scores[at] += f64::from((a * w[at] + c * y[at]) + (b * x[at] + d * z[at]));
        }
    }
}

/// An incident, ready to score.
pub(super) struct Query {
    pub(super) terms: Vec<Term>,
    /// The sums of the given and of the implied confidences.
    sizes: [f64; 2],
    /// The length of its idf-weighted vector.
    norm: f64,
}

impl Index {
    pub(super) fn new(ids: &[String], groups: &[Group]) -> Self {
        let mut columns = vec![Column::default(); ids.len()];
        let (mut totals, mut report_ranges) = (vec![[0.0; 2]; groups.len()], Vec::new());
        let mut next_report = 0;
        // First `values` holds the two counts.
        for (group, Group { reports, malware }) in groups.iter().enumerate() {
            let lists = reports
                .iter()
                .map(|report| (0, &report.techniques))
                .chain(malware.iter().map(|m| (1, m)));
            for (table, techniques) in lists {
                totals[group][table] += techniques.len() as f64;
                for &technique in techniques {
                    let Column { groups, reports, .. } = &mut columns[technique as usize];
                    match groups.last_mut().filter(|last| last.group == group) {
                        Some(posting) => posting.values[table] += 1.0,
                        None => groups.push(Posting {
                            group,
                            values: std::array::from_fn(|at| f64::from(at == table)),
                        }),
                    }
                    reports.extend((table == 0).then_some(next_report as u32));
                }
                next_report += usize::from(table == 0);
            }
            report_ranges.push(next_report - reports.len()..next_report);
        }

        let df = |column: &Column, table: usize| {
            column.groups.iter().filter(|p| p.values[table] > 0.0).count() as f64
        };
        let backgrounds =
            [0, 1].map(|table| columns.iter().map(|column| df(column, table) + 0.5).sum::<f64>());
        let reported = groups.iter().filter(|group| !group.reports.is_empty()).count() as f64;
        let (mut profile_norms, mut report_norms) =
            (vec![0.0; groups.len()], vec![0.0; next_report]);
        for column in &mut columns {
            let dfs = [0, 1].map(|table| df(column, table));
            column.idf = 1.0 + ((1.0 + reported) / (1.0 + dfs[0])).ln();
            column.known = dfs.map(|df| f64::from(df > 0.0));
            for Posting { group, values } in &mut column.groups {
                values[2] = column.idf * (values[0] + values[1]).ln_1p();
                profile_norms[*group] += values[2] * values[2];
                for table in [0, 1] {
                    values[table] = (values[table] * backgrounds[table]
                        / (STRENGTH[table] * (dfs[table] + 0.5)))
                        .ln_1p();
                }
            }
            column
                .reports
                .iter()
                .for_each(|&report| report_norms[report as usize] += column.idf * column.idf);
        }

        let inverse_report_norms: Vec<f64> =
            report_norms.iter().map(|norm| norm.max(1.0).sqrt().recip()).collect();
        for Column { idf, groups, reports, .. } in &mut columns {
            let mut reports = reports.iter().map(|&report| report as usize).peekable();
            for Posting { group, values } in groups {
                let range = &report_ranges[*group];
                let own = std::iter::from_fn(|| reports.next_if(|report| range.contains(report)));
                values[2] /= profile_norms[*group].sqrt();
                values[3] = *idf * own.map(|report| inverse_report_norms[report]).sum::<f64>()
                    / range.len().max(1) as f64;
            }
        }
        columns.iter_mut().for_each(|column| column.densify(groups.len()));
        let unseen = totals
            .iter()
            .map(|total| [0, 1].map(|t| (STRENGTH[t] / (total[t] + STRENGTH[t])).ln()))
            .collect();
        Self {
            vocabulary: Vocabulary::new(ids),
            columns,
            unseen,
            report_ranges,
            inverse_report_norms,
        }
    }

    /// `None` if no group has any of the incident's techniques.
    pub(super) fn query(&self, incident: &Incident) -> Option<Query> {
        /// Squares of smaller confidences would underflow, and they say nothing anyway.
        const FAINTEST: f64 = 1e-100;
        let terms = self
            .vocabulary
            .terms(incident.texts(kind::TECHNIQUE).map(|(id, c)| (id, c.max(FAINTEST))));
        let column = |term: &Term| &self.columns[term.technique as usize];
        let sizes = [
            terms.iter().map(|term| term.given).sum(),
            terms.iter().map(|term| term.implied).sum(),
        ];
        let norm =
            terms.iter().map(|term| (term.implied * column(term).idf).powi(2)).sum::<f64>().sqrt();
        terms.iter().any(|term| !column(term).groups.is_empty()).then_some(Query {
            terms,
            sizes,
            norm,
        })
    }

    /// The incident's cosine with every report.
    #[inline(always)]
    pub(super) fn cosines(&self, query: &Query) -> Vec<f64> {
        let mut cosines = vec![0.0; self.inverse_report_norms.len()];
        for term in &query.terms {
            let column = &self.columns[term.technique as usize];
            let weight = term.implied * column.idf * column.idf / query.norm;
            column.reports.iter().for_each(|&report| cosines[report as usize] += weight);
        }
        cosines
            .iter_mut()
            .zip(&self.inverse_report_norms)
            .for_each(|(cosine, scale)| *cosine *= scale);
        cosines
    }

    /// Every candidate's log score. It is linear in `weights`.
    pub(super) fn scores(
        &self,
        query: &Query,
        weights: &TechniqueWeights,
        unknown: Option<usize>,
    ) -> Vec<f64> {
        dispatch!(Level::new(), _ => self.scores_kernel(query, weights, unknown))
    }

    #[inline(always)]
    fn scores_kernel(
        &self,
        query: &Query,
        weights: &TechniqueWeights,
        unknown: Option<usize>,
    ) -> Vec<f64> {
        let [given, implied] = query.sizes;
        let trust =
            if given < ENOUGH_TECHNIQUES { (given / ENOUGH_TECHNIQUES).powf(0.75) } else { 1.0 };
        let ratio_scales =
            [trust * weights.reports / given.sqrt(), trust * weights.malware / implied.sqrt()];
        let (mut scores, mut masses) =
            (vec![0.0; self.unseen.len().next_multiple_of(LANES)], [0.0; 2]);
        for term in &query.terms {
            let column = &self.columns[term.technique as usize];
            let (a, b) = (ratio_scales[0] * term.given, ratio_scales[1] * term.implied);
            let direction = trust * term.implied * column.idf / query.norm;
            let (c, d) = (direction * weights.profile, direction * weights.typical);
            masses = [masses[0] + a * column.known[0], masses[1] + b * column.known[1]];
            column.add_to(&mut scores, [a, b, c, d]);
        }
        scores.truncate(self.unseen.len());
        let cosines = if weights.nearest == 0.0 { Vec::new() } else { self.cosines(query) };
        for ((score, unseen), reports) in
            scores.iter_mut().zip(&self.unseen).zip(&self.report_ranges)
        {
            let own = cosines.get(reports.clone()).unwrap_or_default();
            let nearest =
                own.iter().fold(0.0, |best, &cosine| if cosine > best { cosine } else { best });
            *score +=
                masses[0] * unseen[0] + masses[1] * unseen[1] + trust * weights.nearest * nearest;
        }
        if let Some(unknown) = unknown {
            scores[unknown] = weights.unknown + weights.unknown_growth * given.ln_1p();
        }
        scores
    }
}
