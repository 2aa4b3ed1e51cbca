use attrib_core::{Candidates, Context, Dataset, Error, Labelled, Split, kind};
use attrib_eval::plot;
use captain_seq::{CaptainLearner, Measure};

use super::Results;
use crate::{Corpus, kill_chain};

/// The paper's shortest sequence.
const FEWEST_TECHNIQUES: usize = 4;
const HEAT_MAP_GROUPS: usize = 16;

/// CAPTAIN against cosine, Euclidean and LCS, on the `groups` groups with the most incidents of four
/// or more techniques. The paper has 11 groups, and tests a random quarter; this runs four folds,
/// with a group's incidents of one year kept together.
///
/// # Errors
/// If the corpus has nothing that can be [held out](Corpus::study).
pub fn captain(
    corpus: &Corpus,
    groups: usize,
    seed: u64,
    context: &Context,
) -> Result<Results, Error> {
    let (all, study) = (
        corpus.dataset(),
        corpus.study(Split::GroupYear(4))?.with_seeds([seed]).with_false_flags(|_| false),
    );
    let long: Vec<_> = all
        .known()
        .filter(|(i, _)| i.texts(kind::TECHNIQUE).count() >= FEWEST_TECHNIQUES)
        .collect();
    let mut actors: Vec<usize> = long.iter().map(|(_, actor)| *actor).collect();
    actors.sort_unstable();
    let mut sizes: Vec<&[usize]> = actors.chunk_by(|a, b| a == b).collect();
    sizes.sort_by_key(|own| std::cmp::Reverse(own.len()));
    let of_largest = |count: usize| {
        let candidates =
            Candidates::new(sizes.iter().take(count).map(|own| all.candidates()[own[0]].clone()))?;
        let labelled = long.iter().map(|(incident, actor)| {
            Labelled::new((*incident).clone(), all.candidates()[*actor].id())
        });
        Dataset::new(
            &candidates,
            labelled.filter(|labelled| candidates.position(labelled.actor()).is_some()),
        )
    };
    let (data, learner) = (of_largest(groups)?, CaptainLearner::new(kill_chain(corpus.base())));
    let run =
        |&measure: &Measure| study.run(&learner.clone().with_measure(measure), &data, context);
    let methods = Measure::ALL.iter().map(run).collect::<Result<Vec<_>, _>>()?;

    let shown = of_largest(groups.min(HEAT_MAP_GROUPS))?;
    let names: Vec<&str> = shown.candidates().iter().map(attrib_core::Candidate::name).collect();
    let heat_map = plot::heat_map(
        "Mean similarity between groups' campaigns (log₁₀)",
        &names,
        &learner.train(&shown)?.group_similarities(),
    );
    Ok(Results {
        setting: format!(
            "{} sequences of {} groups, from {}",
            data.len(),
            data.candidates().len(),
            corpus.base().release()
        ),
        figures: vec![
            ("precision-top-n.svg", plot::precision_top_n(&methods)),
            ("similarity.svg", heat_map),
        ],
        methods,
        seconds: Vec::new(),
    })
}
