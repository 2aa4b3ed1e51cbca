//! Trees and defeat graphs as DOT and SVG. Undefeated arguments are green and marked ✓. A proper
//! defeat is a solid arrow, and a blocking one is dashed.

use super::{Argument, Attack, DefeatGraph, Tree, Verdict};

impl From<&Verdict> for DefeatGraph {
    /// The verdict's trees side by side. An argument appears once for each line that it is in.
    fn from(verdict: &Verdict) -> Self {
        let mut graph = Self { arguments: Vec::new(), attacks: Vec::new() };
        let mut pending: Vec<(&Tree, Option<usize>)> =
            verdict.trees.iter().rev().map(|tree| (tree, None)).collect();
        while let Some((tree, parent)) = pending.pop() {
            let from = graph.arguments.len();
            graph.arguments.push((tree.argument.clone(), tree.undefeated));
            graph.attacks.extend(parent.zip(tree.defeat.clone()).map(|(to, defeat)| Attack {
                from,
                to,
                defeat,
            }));
            pending.extend(tree.defeaters.iter().rev().map(|defeater| (defeater, Some(from))));
        }
        graph
    }
}

fn label(argument: &Argument, undefeated: bool) -> Vec<String> {
    let title = format!("{} {}", if undefeated { '✓' } else { '✗' }, argument.claim());
    [title]
        .into_iter()
        .chain(argument.shown())
        .map(|line| line.replace(char::is_control, " "))
        .collect()
}

fn fill(undefeated: bool) -> &'static str {
    if undefeated { "#d9f0d3" } else { "#fde0dd" }
}

impl DefeatGraph {
    /// The graph in Graphviz's language.
    pub fn to_dot(&self) -> String {
        let node = |(at, (argument, undefeated)): (usize, &(Argument, bool))| {
            let lines: Vec<String> = label(argument, *undefeated)
                .iter()
                .map(|l| l.replace('\\', "\\\\").replace('"', "\\\""))
                .collect();
            format!(
                "  a{at} [label=\"{}\", fillcolor=\"{}\"];\n",
                lines.join("\\n"),
                fill(*undefeated)
            )
        };
        let edge = |Attack { from, to, defeat }: &Attack| {
            format!(
                "  a{from} -> a{to} [style={}];\n",
                if defeat.proper { "solid" } else { "dashed" }
            )
        };
        let body: String = self
            .arguments
            .iter()
            .enumerate()
            .map(node)
            .chain(self.attacks.iter().map(edge))
            .collect();
        format!("digraph {{\n  rankdir=BT;\n  node [shape=box, style=filled];\n{body}}}\n")
    }

    /// The graph laid out as an SVG document.
    ///
    /// # Errors
    /// If there is no argument to draw, or more than 300 arguments or 1,000 defeats.
    #[cfg(feature = "svg")]
    pub fn to_svg(&self) -> Result<String, crate::Error> {
        use layout::core::base::Orientation;
        use layout::core::color::Color;
        use layout::core::geometry::Point;
        use layout::core::style::{LineStyleKind, StyleAttr};
        use layout::std_shapes::shapes::{Arrow, Element, LineEndKind, ShapeKind};

        const FONT: usize = 13;
        const FEW: usize = 12;
        if !(1..=300).contains(&self.arguments.len()) || self.attacks.len() > 1_000 {
            let (arguments, defeats) = (self.arguments.len(), self.attacks.len());
            return Err(crate::Error::Invalid(format!(
                "SVG takes 1 to 300 arguments and up to 1,000 defeats, and there are {arguments} and {defeats}; DOT has no limit"
            )));
        }
        // Boxes are wide and low, so many of them fit better in columns than in rows.
        let flow = if self.arguments.len() > FEW {
            Orientation::LeftToRight
        } else {
            Orientation::TopToBottom
        };
        let mut picture = layout::topo::layout::VisualGraph::new(flow);
        let mut add = |(argument, undefeated): &(Argument, bool)| {
            let lines = label(argument, *undefeated);
            let widest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
            let size = Point::new(6.8 * widest as f64 + 24.0, (FONT * lines.len() + 20) as f64);
            let look = StyleAttr::new(
                Color::fast("black"),
                1,
                Color::from_name(fill(*undefeated)),
                4,
                FONT,
            );
            picture.add_node(Element::create(
                ShapeKind::new_box(&lines.join("\n")),
                look,
                flow.flip(),
                size,
            ))
        };
        let nodes: Vec<_> = self.arguments.iter().map(&mut add).collect();
        // Edges run down from the defeated, so that roots are on top, with the head at their start.
        for Attack { from, to, defeat } in &self.attacks {
            let line_style =
                if defeat.proper { LineStyleKind::Normal } else { LineStyleKind::Dashed };
            let arrow = Arrow {
                start: LineEndKind::Arrow,
                end: LineEndKind::None,
                line_style,
                ..Arrow::default()
            };
            if let (Some(&defeated), Some(&defeater)) = (nodes.get(*to), nodes.get(*from)) {
                picture.add_edge(arrow, defeated, defeater);
            }
        }
        let mut writer = layout::backends::svg::SVGWriter::new();
        picture.do_it(false, false, false, &mut writer);
        // The library leaves up to half of the page empty.
        let corners = picture.iter_nodes().map(|node| picture.pos(node).bbox(true).1);
        let (x, y) = corners.fold((0.0, 0.0), |(x, y), corner| (corner.x.max(x), corner.y.max(y)));
        let drawn = writer.finalize().replacen("Times, serif", "Helvetica, Arial, sans-serif", 2);
        let rest = drawn.find(" xmlns=").map_or("", |at| &drawn[at..]);
        Ok(format!(r#"<svg width="{x:.0}" height="{y:.0}" viewBox="0 0 {x:.0} {y:.0}"{rest}"#))
    }
}
