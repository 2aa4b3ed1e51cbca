//! The Bayesian Interchange Format, as its many writers spell it.

use std::ops::Range;
use std::str::FromStr;

use delp::Diagnostic;
use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::network::normalise;
use crate::{Error, Network};

/// The most probabilities that a network's tables may hold.
const MAX_CELLS: f64 = 5e7;
const MARKS: &str = "{}();|";

#[derive(Clone)]
struct Word<'a> {
    text: &'a str,
    span: Range<usize>,
    is_mark: bool,
}

struct Variable<'a> {
    name: Word<'a>,
    states: Vec<&'a str>,
    parents: Vec<usize>,
    table: Vec<f64>,
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    variables: Vec<Variable<'a>>,
    positions: HashMap<&'a str, usize>,
    cells: f64,
}

/// Reads BIF. Labelled rows are matched by label. In a flat `table` the variable itself varies
/// slowest and its last parent fastest. Rows within 0.001 of 1 are renormalised.
impl FromStr for Network {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut reader = Reader {
            text,
            at: 0,
            variables: Vec::new(),
            positions: HashMap::default(),
            cells: 0.0,
        };
        while let Some(word) = reader.next() {
            match word.text.to_ascii_lowercase().as_str() {
                "network" => reader.until("}").map(drop)?,
                "variable" => reader.variable()?,
                "probability" => reader.probability()?,
                _ => {
                    return Err(
                        reader.fault(&word, "expected `network`, `variable` or `probability`")
                    );
                }
            }
        }
        reader.finish()
    }
}

impl<'a> Reader<'a> {
    fn fault(&self, word: &Word<'_>, message: impl Into<String>) -> Error {
        Error::Syntax(vec![Diagnostic::new(self.text, word.span.clone(), message)])
    }

    /// Commas are optional everywhere, so they count as space.
    fn next(&mut self) -> Option<Word<'a>> {
        let is_space = |c: char| c.is_whitespace() || c == ',' || c == '\u{FEFF}';
        loop {
            let rest = self.text[self.at..].trim_start_matches(is_space);
            let start = self.text.len() - rest.len();
            let after = |skip: usize, end: &str| {
                rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len())
            };
            let (length, is_comment, is_mark) = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (after(2, "\n"), true, false),
                [b'/', b'*', ..] => (after(2, "*/"), true, false),
                [b'"', ..] => (after(1, "\""), false, false),
                _ => match rest.find(|c| is_space(c) || MARKS.contains(c)).unwrap_or(rest.len()) {
                    0 => (1, false, true),
                    length => (length, false, false),
                },
            };
            self.at = start + length;
            if !is_comment {
                return Some(Word {
                    text: rest[..length].trim_matches('"'),
                    span: start..self.at,
                    is_mark,
                });
            }
        }
    }

    fn word(&mut self) -> Result<Word<'a>, Error> {
        let end = Word { text: "", span: self.at..self.at, is_mark: false };
        self.next().ok_or_else(|| self.fault(&end, "the file ends too early"))
    }

    /// The words up to a mark, without any other marks.
    fn until(&mut self, mark: &str) -> Result<Vec<Word<'a>>, Error> {
        let mut words = Vec::new();
        loop {
            match self.word()? {
                word if word.is_mark && word.text == mark => return Ok(words),
                word => words.extend((!word.is_mark).then_some(word)),
            }
        }
    }

    fn variable(&mut self) -> Result<(), Error> {
        let (name, mut states) = (self.word()?, Vec::new());
        self.until("{")?;
        loop {
            match self.word()? {
                word if word.text == "}" => break,
                word if word.text.eq_ignore_ascii_case("type") => {
                    let count: String = self
                        .until("{")?
                        .iter()
                        .flat_map(|word| word.text.chars())
                        .filter(char::is_ascii_digit)
                        .collect();
                    states = self.until("}")?.into_iter().map(|state| state.text).collect();
                    if count != states.len().to_string() || states.is_empty() {
                        return Err(self.fault(
                            &word,
                            format!(
                                "`{}` declares [{count}] states, and lists {}",
                                name.text,
                                states.len()
                            ),
                        ));
                    }
                }
                word if word.text == ";" => {}
                _ => self.until(";").map(drop)?,
            }
        }
        if states.is_empty() || self.positions.insert(name.text, self.variables.len()).is_some() {
            return Err(self.fault(&name, "a variable must be declared once, with its states"));
        }
        self.variables.push(Variable { name, states, parents: Vec::new(), table: Vec::new() });
        Ok(())
    }

    fn probability(&mut self) -> Result<(), Error> {
        let header = self.until("{")?;
        let find = |word: &Word<'_>| {
            self.positions
                .get(word.text)
                .copied()
                .ok_or_else(|| self.fault(word, "no variable of this name has been declared"))
        };
        let family = header.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let Some((&child, parents)) =
            family.split_first().filter(|(child, _)| self.variables[**child].table.is_empty())
        else {
            let place = header.first().cloned().map_or_else(|| self.word(), Ok)?;
            return Err(self.fault(&place, "a variable must have one table"));
        };
        let size = |variable: usize| self.variables[variable].states.len();
        let (width, cells) =
            (size(child), family.iter().map(|&variable| size(variable) as f64).product::<f64>());
        self.cells += cells;
        if self.cells > MAX_CELLS {
            return Err(self.fault(
                &header[0],
                format!("a network may have at most {MAX_CELLS} probabilities"),
            ));
        }
        let rows: usize =
            parents.iter().map(|&parent| self.variables[parent].states.len()).product();
        let (mut table, mut default) = (vec![f64::NAN; rows * width], None);
        loop {
            let word = self.word()?;
            match word.text.to_ascii_lowercase().as_str() {
                "}" => break,
                "default" => default = Some(self.row(&word, width)?),
                "table" => {
                    let values = self.numbers(&word, table.len())?;
                    table = (0..values.len())
                        .map(|at| values[at % width * rows + at / width])
                        .collect();
                    table
                        .chunks_mut(width)
                        .try_for_each(normalise)
                        .map_err(|why| self.fault(&word, why))?;
                }
                "(" => {
                    let labels = self.until(")")?;
                    let row =
                        &mut table[self.row_number(&word, &labels, parents)? * width..][..width];
                    if !row[0].is_nan() {
                        return Err(self.fault(&word, "this row was given before"));
                    }
                    row.copy_from_slice(&self.row(&word, width)?);
                }
                "property" => self.until(";").map(drop)?,
                _ => return Err(self.fault(&word, "expected a row, `table`, `default` or `}`")),
            }
        }
        for (mut number, row) in
            table.chunks_mut(width).enumerate().filter(|(_, row)| row[0].is_nan())
        {
            row.copy_from_slice(default.as_ref().ok_or_else(|| {
                let mut label = |parent: &usize| {
                    let states = &self.variables[*parent].states;
                    let label = states[number % states.len()];
                    number /= states.len();
                    label
                };
                let labels: Vec<&str> = parents.iter().rev().map(&mut label).collect();
                self.fault(
                    &header[0],
                    format!(
                        "the row ({}) is missing",
                        labels.into_iter().rev().collect::<Vec<_>>().join(", ")
                    ),
                )
            })?);
        }
        (self.variables[child].parents, self.variables[child].table) = (parents.to_vec(), table);
        Ok(())
    }

    fn row_number(
        &self,
        start: &Word<'_>,
        labels: &[Word<'_>],
        parents: &[usize],
    ) -> Result<usize, Error> {
        if labels.len() != parents.len() {
            return Err(self.fault(
                start,
                format!("a row needs {} labels, one for each parent", parents.len()),
            ));
        }
        labels.iter().zip(parents).try_fold(0, |number, (label, &parent)| {
            let Variable { name, states, .. } = &self.variables[parent];
            let state = states.iter().position(|state| *state == label.text);
            Ok(number * states.len()
                + state.ok_or_else(|| {
                    self.fault(label, format!("`{}` has no such state", name.text))
                })?)
        })
    }

    fn row(&mut self, start: &Word<'_>, width: usize) -> Result<Vec<f64>, Error> {
        let mut row = self.numbers(start, width)?;
        normalise(&mut row).map(|()| row).map_err(|why| self.fault(start, why))
    }

    fn numbers(&mut self, start: &Word<'_>, count: usize) -> Result<Vec<f64>, Error> {
        let words = self.until(";")?;
        let numbers = words
            .iter()
            .map(|word| word.text.parse().map_err(|_| self.fault(word, "expected a probability")));
        let numbers = numbers.collect::<Result<Vec<f64>, _>>()?;
        if numbers.len() == count {
            Ok(numbers)
        } else {
            Err(self.fault(start, format!("expected {count} probabilities, not {}", numbers.len())))
        }
    }

    /// Adds the variables in the order of the file, except that parents go first.
    fn finish(self) -> Result<Network, Error> {
        if self.variables.is_empty() {
            return Err(Error::Invalid("the network has no variables".to_owned()));
        }
        let mut graph = DiGraph::<(), ()>::new();
        self.variables.iter().for_each(|_| _ = graph.add_node(()));
        for (child, variable) in self.variables.iter().enumerate() {
            graph.extend_with_edges(
                variable
                    .parents
                    .iter()
                    .map(|&parent| (NodeIndex::new(child), NodeIndex::new(parent))),
            );
        }
        let is_cycle =
            |part: &Vec<NodeIndex>| part.len() > 1 || graph.contains_edge(part[0], part[0]);
        if let Some(cycle) = petgraph::algo::kosaraju_scc(&graph).into_iter().find(is_cycle) {
            let names: Vec<&str> =
                cycle.iter().take(20).map(|node| self.variables[node.index()].name.text).collect();
            return Err(self.fault(
                &self.variables[cycle[0].index()].name,
                format!("the network has a cycle through {}", names.join(", ")),
            ));
        }
        let (mut network, mut search) =
            (Network::default(), petgraph::visit::DfsPostOrder::empty(&graph));
        for start in graph.node_indices() {
            search.move_to(start);
            while let Some(node) = search.next(&graph) {
                let Variable { name, states, parents, table } = &self.variables[node.index()];
                let parents: Vec<&str> =
                    parents.iter().map(|&parent| self.variables[parent].name.text).collect();
                network = network
                    .with_variable(name.text, states.iter().copied(), &parents, table)
                    .map_err(|error| self.fault(name, error.to_string()))?;
            }
        }
        Ok(network)
    }
}
