use std::collections::{BTreeMap, BTreeSet};

use attrib_core::Context;
use foldhash::HashMap;
use rayon::prelude::*;

use super::terms::{self, Stems};
use super::{LinearClassifier, Tables, svm};
use crate::{Error, Example};

/// What a pair counts beside a stem, chosen on held-out procedures.
const PAIR_WEIGHT: f64 = 0.6;
/// An inverse document frequency is stored in these parts.
const RARITY_STEPS: f64 = 16.0;
/// Smaller weights are dropped.
const LEAST_WEIGHT: f32 = 0.02;

impl LinearClassifier {
    /// Learns each technique that the examples have against all the other examples, on all cores.
    ///
    /// # Errors
    /// If they have fewer than two techniques or more than 65,535, or the context is cancelled.
    pub fn train(examples: &[Example], context: &Context) -> Result<Self, Error> {
        let techniques: BTreeSet<&String> = examples.iter().flat_map(Example::techniques).collect();
        if !(2..=usize::from(u16::MAX)).contains(&techniques.len()) {
            let count = techniques.len();
            return Err(Error::invalid(format!(
                "a classifier needs examples of 2 to 65,535 techniques, not {count}"
            )));
        }
        let Corpus { stems, pairs, rarities, rows } = Corpus::new(examples);
        let techniques: Vec<String> = techniques.into_iter().cloned().collect();
        let machine = |technique: &String| {
            context.check()?;
            let labels: Vec<bool> =
                examples.iter().map(|own| own.techniques.contains(technique)).collect();
            Ok(Machine::rounded(svm::fit(&rows, &labels, rarities.len())))
        };
        let machines: Vec<Machine> =
            techniques.par_iter().map(machine).collect::<Result<_, Error>>()?;
        let mut by_term = vec![Vec::new(); rarities.len()];
        for (machine, class) in machines.iter().zip(0..=u16::MAX) {
            machine.weights.iter().for_each(|&(term, weight)| by_term[term].push((class, weight)));
        }
        let tables = Tables {
            techniques,
            intercepts: machines.iter().map(|machine| machine.intercept).collect(),
            scales: machines.iter().map(|machine| machine.scale).collect(),
            stems,
            pairs,
            rarities,
            lengths: by_term.iter().map(|weights| weights.len() as u16).collect(),
            weights: by_term.concat(),
        };
        Self::new(tables).ok_or_else(|| Error::invalid("there are too many examples"))
    }
}

struct Corpus {
    stems: Vec<String>,
    /// Those that two examples have.
    pairs: Vec<(u32, u32)>,
    rarities: Vec<u8>,
    rows: Vec<Vec<(u32, f32)>>,
}

impl Corpus {
    fn new(examples: &[Example]) -> Self {
        let (mut stems, mut numbers) = (Vec::new(), HashMap::default());
        let mut stemmer = Stems::new(|stem| {
            *numbers.entry(stem).or_insert_with_key(|stem| {
                stems.push(stem.clone());
                stems.len() as u32 - 1
            })
        });
        let mut rows: Vec<Vec<u32>> =
            examples.iter().map(|own| stemmer.of(&own.text).collect()).collect();
        let pairs_of =
            |row: &[u32]| row.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>();
        let pairs = frequencies(rows.iter().map(|row| pairs_of(row)));
        let pairs: Vec<_> =
            pairs.into_iter().filter(|(_, count)| *count > 1).map(|(pair, _)| pair).collect();
        for row in &mut rows {
            let known =
                pairs_of(row).into_iter().filter_map(|pair| pairs.binary_search(&pair).ok());
            row.extend(known.map(|at| (stems.len() + at) as u32));
        }
        #[expect(clippy::cast_sign_loss, reason = "no term is in more than all the examples")]
        let rarity = |(term, count): (u32, usize)| {
            let weight = if (term as usize) < stems.len() { 1.0 } else { PAIR_WEIGHT };
            let inverse = 1.0 + ((1 + examples.len()) as f64 / (1 + count) as f64).ln();
            (RARITY_STEPS * weight * inverse).round() as u8
        };
        let rarities: Vec<u8> = frequencies(rows.iter().cloned()).into_iter().map(rarity).collect();
        let vector = |mut row: Vec<u32>| {
            let mut vector = Vec::new();
            terms::vector(&mut row, &rarities, &mut vector);
            vector
        };
        Self { rows: rows.into_iter().map(vector).collect(), stems, pairs, rarities }
    }
}

/// In how many rows each item is.
fn frequencies<T: Ord>(rows: impl Iterator<Item = Vec<T>>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    rows.flat_map(BTreeSet::from_iter).for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

struct Machine {
    intercept: f32,
    scale: f32,
    weights: Vec<(usize, i8)>,
}

impl Machine {
    fn rounded(mut weights: Vec<f32>) -> Self {
        let intercept = weights.pop().unwrap_or_default();
        let scale =
            weights.iter().fold(LEAST_WEIGHT, |most, weight| most.max(weight.abs())) / 127.0;
        let kept = weights
            .iter()
            .enumerate()
            .filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT.max(scale / 2.0));
        Self {
            intercept,
            scale,
            weights: kept.map(|(term, weight)| (term, (weight / scale).round() as i8)).collect(),
        }
    }
}
