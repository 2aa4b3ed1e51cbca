//! Fits with smartcore, and keeps the result in a form of our own.
//!
//! smartcore's forest gives no votes and its SVM does not serialise. A model file must also outlive
//! smartcore's own formats. So the weights and the trees are copied out.

use attrib_core::Error;
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::error::Failed;
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};
use smartcore::metrics::distance::euclidian::Euclidian;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};
use smartcore::svm::Kernels;
use smartcore::svm::svc::{SVC, SVCParameters};

use super::Algorithm;

const NEIGHBOURS: usize = 5;

type Matrix = DenseMatrix<f64>;
pub(super) type Neighbours = KNNClassifier<f64, u32, Matrix, Vec<u32>, Euclidian<f64>>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fitted {
    /// For each class, its weights and then its intercept.
    Linear(Vec<Vec<f64>>),
    Forest(Vec<Tree>),
    Neighbours {
        rows: Vec<Vec<f64>>,
        labels: Vec<u32>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

/// The fields have smartcore's names, which is how they are read out of it.
#[derive(Debug, Serialize, Deserialize)]
struct Node {
    output: usize,
    split_feature: usize,
    split_value: Option<f64>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

#[expect(clippy::needless_pass_by_value, reason = "for `map_err`")]
fn failed(error: Failed) -> Error {
    Error::failed(format!("smartcore: {error}"))
}

fn matrix(rows: &Vec<Vec<f64>>) -> Result<Matrix, Error> {
    DenseMatrix::from_2d_vec(rows).map_err(failed)
}

impl Fitted {
    /// `labels` covers every class from 0 up.
    pub(super) fn new(
        algorithm: Algorithm,
        rows: Vec<Vec<f64>>,
        labels: Vec<u32>,
        classes: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        Ok(match algorithm {
            Algorithm::LogisticRegression => {
                Self::Linear(logistic(&matrix(&rows)?, &labels, classes)?)
            }
            Algorithm::LinearSvm => {
                Self::Linear(support_vectors(&matrix(&rows)?, &labels, classes, seed)?)
            }
            Algorithm::RandomForest => {
                let parameters = RandomForestClassifierParameters::default().with_seed(seed);
                let forest = RandomForestClassifier::fit(&matrix(&rows)?, &labels, parameters)
                    .map_err(failed)?;
                let trees = serde_json::to_value(&forest)
                    .and_then(|forest| Vec::deserialize(&forest["trees"]));
                Self::Forest(trees.map_err(Error::failed)?)
            }
            Algorithm::Knn => Self::Neighbours { rows, labels },
        })
    }

    /// Whether predicting stays in bounds and ends.
    pub(super) fn is_sound(&self, width: usize, classes: usize) -> bool {
        match self {
            Self::Linear(all) => {
                all.len() == classes && all.iter().all(|weights| weights.len() == width + 1)
            }
            Self::Forest(trees) => {
                !trees.is_empty() && trees.iter().all(|tree| tree.is_sound(width, classes))
            }
            Self::Neighbours { rows, labels } => {
                rows.len() == labels.len() && rows.iter().all(|row| row.len() == width)
            }
        }
    }

    /// The search index, if this is KNN.
    pub(super) fn neighbours(&self) -> Result<Option<Neighbours>, Error> {
        let Self::Neighbours { rows, labels } = self else { return Ok(None) };
        let parameters = KNNClassifierParameters::default().with_k(NEIGHBOURS.min(rows.len()));
        KNNClassifier::fit(&matrix(rows)?, labels, parameters).map(Some).map_err(failed)
    }

    /// For each class, a linear score or a share of the votes.
    pub(super) fn outputs(
        &self,
        row: Vec<f64>,
        classes: usize,
        index: Option<&Neighbours>,
    ) -> Result<Vec<f64>, Error> {
        Ok(match (self, index) {
            (Self::Linear(all), _) => {
                let score = |weights: &Vec<f64>| {
                    weights.iter().zip(row.iter().chain(&[1.0])).map(|(w, x)| w * x).sum()
                };
                all.iter().map(score).collect()
            }
            (Self::Forest(trees), _) => {
                let mut votes = vec![0.0; classes];
                for tree in trees {
                    votes[tree.predict(&row)] += (trees.len() as f64).recip();
                }
                votes
            }
            (Self::Neighbours { .. }, Some(index)) => {
                index.predict_proba(&matrix(&vec![row])?).map_err(failed)?.concat()
            }
            (Self::Neighbours { .. }, None) => return Err(Error::invalid("KNN has no index")),
        })
    }
}

impl Tree {
    fn is_sound(&self, width: usize, classes: usize) -> bool {
        let sound = |(at, node): (usize, &Node)| {
            let below = |child: &usize| (at + 1..self.nodes.len()).contains(child);
            node.output < classes
                && node.split_feature < width
                && node.true_child.iter().chain(&node.false_child).all(below)
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(sound)
    }

    fn predict(&self, row: &[f64]) -> usize {
        let mut node = &self.nodes[0];
        while let (Some(limit), Some(below), Some(above)) =
            (node.split_value, node.true_child, node.false_child)
        {
            node = &self.nodes[if row[node.split_feature] <= limit { below } else { above }];
        }
        node.output
    }
}

fn logistic(x: &Matrix, labels: &Vec<u32>, classes: usize) -> Result<Vec<Vec<f64>>, Error> {
    let parameters = LogisticRegressionParameters::default().with_alpha(1.0);
    let model = LogisticRegression::fit(x, labels, parameters).map_err(failed)?;
    let width = x.shape().1;
    let weights = |class: usize| {
        let own = (0..width).map(|column| *model.coefficients().get((class, column)));
        own.chain([*model.intercept().get((class, 0))]).collect()
    };
    // With two classes there is one row, for the second against the first.
    Ok(if classes == 2 {
        vec![vec![0.0; width + 1], weights(0)]
    } else {
        (0..classes).map(weights).collect()
    })
}

fn support_vectors(
    x: &Matrix,
    labels: &[u32],
    classes: usize,
    seed: u64,
) -> Result<Vec<Vec<f64>>, Error> {
    // The kernel is linear, so its values at the unit vectors and at the origin give the weights.
    let width = x.shape().1;
    let probes = matrix(
        &(0..=width).map(|one| (0..width).map(|at| f64::from(at == one)).collect()).collect(),
    )?;
    let parameters = SVCParameters::default().with_kernel(Kernels::linear()).with_seed(Some(seed));
    let against_the_rest = |class: usize| {
        let sides: Vec<i32> =
            labels.iter().map(|&label| if label as usize == class { 1 } else { -1 }).collect();
        let machine = SVC::fit(x, &sides, &parameters).map_err(failed)?;
        let mut weights = machine.decision_function(&probes).map_err(failed)?;
        let intercept = weights[width];
        weights[..width].iter_mut().for_each(|weight| *weight -= intercept);
        Ok(weights)
    };
    (0..classes).map(against_the_rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_copied_models_predict_as_smartcore_does() {
        let rows: Vec<Vec<f64>> =
            (0..90).map(|n| vec![f64::from(n * 7 % 31), f64::from(n * 11 % 17)]).collect();
        let labels: Vec<u32> =
            rows.iter().map(|row| u32::from(row[0] > 10.0) + u32::from(row[1] > 8.0)).collect();
        let x = matrix(&rows).unwrap();
        let forest =
            RandomForestClassifier::fit(&x, &labels, RandomForestClassifierParameters::default());
        let logistic = LogisticRegression::fit(
            &x,
            &labels,
            LogisticRegressionParameters::default().with_alpha(1.0),
        );
        for (algorithm, expected) in [
            (Algorithm::RandomForest, forest.unwrap().predict(&x).unwrap()),
            (Algorithm::LogisticRegression, logistic.unwrap().predict(&x).unwrap()),
        ] {
            let fitted = Fitted::new(algorithm, rows.clone(), labels.clone(), 3, 0).unwrap();
            for (row, class) in rows.iter().zip(expected) {
                let outputs = fitted.outputs(row.clone(), 3, None).unwrap();
                assert!(outputs.iter().all(|output| *output <= outputs[class as usize]));
            }
        }
    }
}
