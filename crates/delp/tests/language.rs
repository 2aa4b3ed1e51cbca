//! Syntax, grounding, limits and explanations, on programs small enough to judge by hand.
#![cfg(test)]

use attrib_core::{Attributor, Candidates, Incident, Indicator, testing};
use delp::Answer::{No, Undecided, Unknown, Yes};
use delp::{Answer, Context, Criterion, DefeatGraph, Extent, Inquiry, Program, Reasoner, Rules};
use proptest::prelude::*;

fn reasoner(text: &str) -> Reasoner {
    Reasoner::new(&text.parse().unwrap()).unwrap()
}

fn ask(text: &str, queries: &[&str]) -> Vec<Answer> {
    let reasoner = reasoner(text);
    queries
        .iter()
        .map(|query| reasoner.answer(&query.parse().unwrap(), &Context::default()).unwrap())
        .collect()
}

fn fault(text: &str, query: &str) -> String {
    let context = Context::default().with_step_limit(2_000_000);
    let answer =
        text.parse().and_then(|program| Reasoner::new(&program)?.answer(&query.parse()?, &context));
    answer.unwrap_err().to_string()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn other_dialects_are_read_and_printed_back() {
    let text = "\u{FEFF}true.\r\n/* a\r\ncomment */ Bird('Tina'). h <- true. p -< . % more\r\nq(X,-1.50)-<Bird(X),not~p,X\\=\"a\\\"b\".\n\
                e or not (f and G=\">=7\") : 0.8 +- 0.1. l: r @ e. oneOf(e, f). has_priority((p-<true),(p-<true)).";
    let printed = text.parse::<Program>().unwrap().to_string();
    let expected = "Bird(\"Tina\").\nh.\np -< true.\nq(X, -1.5) -< Bird(X), not ~p, X != \"a\\\"b\".\nl: r @ e.\n\
                    has_priority((p -< true), (p -< true)).\noneOf(e, f).\ne or not (f and G=\">=7\") : [0.7, 0.9].\n";
    assert_eq!(printed, expected);
    assert_eq!(printed.parse::<Program>().unwrap().to_string(), expected);
}

#[test]
fn several_faults_are_shown_at_once_with_carets() {
    let expected = "line 1, column 7: expected `.`\n  | a -< b\n  |       ^\n\
                    line 3, column 6: only a defeasible rule (`-<`) may have `not`; strong negation is `~`\n  | d <- not e.\n  |      ^^^";
    assert_eq!(fault("a -< b\nc.\nd <- not e.", "a"), expected);
    assert!(fault("uses(T1566.001).", "a").contains("needs quotes"));
    assert!(fault(&format!("a @ {}", "(".repeat(9_999)), "a").contains("nest"));
    assert!(fault("a @ rain.", "a").contains("ask DeLP3E or InCA"));
    assert!(fault("a -< b. has_priority(x, y).", "a").contains("no defeasible rule"));
}

#[test]
fn slips_are_warned_of() {
    let program: Program =
        "uses(g, \"T1005\").\nbad(G) -< uses(G, T1005).\nodd -< uses(h, X), later(X)."
            .parse()
            .unwrap();
    let warnings: Vec<String> =
        program.warnings(&["later"]).iter().map(|w| format!("{}: {}", w.line, w.message)).collect();
    assert_eq!(
        warnings,
        [
            "2: `T1005` is a variable, and matches anything; the constant is \"T1005\"",
            "3: nothing can derive `uses(h, X)`"
        ]
    );
}

#[test]
fn variables_comparisons_and_unknowns() {
    let ages = "age(ann, 9). age(bob, 10). adult(X) -< age(X, N), N >= 10. ~boss(X) <- boss(Y), X != Y. boss(bob) -< true.";
    assert_eq!(
        ask(ages, &["adult(ann)", "adult(bob)", "boss(ann)", "adult(cy)", "child(ann)", "adult"]),
        [Undecided, Yes, No, Unknown, Unknown, Unknown]
    );
    let paths = "edge(a,b). edge(b,c). edge(c,a). edge(d,a). path(X,Y) <- edge(X,Y). path(X,Z) <- path(X,Y), path(Y,Z). loop(X) -< path(X,X).";
    assert_eq!(ask(paths, &["loop(a)", "loop(d)", "path(d,c)"]), [Yes, Undecided, Yes]);
    assert_eq!(ask("any(X). thing(a). both(X) -< any(X), thing(_).", &["both(a)"]), [Yes]);
    assert_eq!(ask("a -< true. b -< x. x. oneOf(a, b).", &["a", "b"]), [No, Yes]);
}

#[test]
fn default_negation_and_priorities() {
    assert_eq!(ask("cross -< not train. train -< bell. bell.", &["cross"]), [Undecided]);
    assert_eq!(
        ask("cross -< not train. train -< bell. ~train -< bell, test. bell. test.", &["cross"]),
        [Yes]
    );
    let rules = "p(X) -< q(X), r(X). ~p(X) -< s(X). q(a). r(a). s(a). q(b). r(b). s(b). has_priority((~p(a) -< s(a)), (p(Y) -< r(Y), q(Y))).";
    assert_eq!(ask(rules, &["p(a)", "p(b)"]), [No, Undecided]);
}

#[test]
fn facts_can_be_added_to_a_compiled_program() {
    let (birds, context) = (reasoner("flies(X) -< bird(X). ~bird(rex)."), Context::default());
    let with = |fact: &str| birds.with_rules([fact.parse().unwrap()], &context);
    assert_eq!(
        with("bird(tina)").unwrap().answer(&"flies(tina)".parse().unwrap(), &context).unwrap(),
        Yes
    );
    assert!(with("bird(rex)").is_err());
}

#[test]
fn a_contradiction_shows_both_derivations() {
    let expected = "the facts and strict rules contradict each other.\nf(t) follows from:\n    p(t).\n    b(t) <- p(t).\n    f(t) <- b(t).\n\
                    ~f(t) follows from:\n    p(t).\n    ~f(t) <- p(t).";
    assert_eq!(fault("p(t). b(X) <- p(X). f(X) <- b(X). ~f(X) <- p(X).", "p(t)"), expected);
}

#[test]
fn only_what_can_affect_the_query_is_ground_and_an_explosion_is_named() {
    let text = lines(200, |n| format!("n({n})."))
        + "\nall(A,B,C,D) -< n(A), n(B), n(C), n(D).\nsome -< all(A,B,C,D).";
    assert_eq!(ask(&text, &["all(1,2,3,4)"]), [Yes]);
    assert!(fault(&text, "some").contains("instances of the rule of line 201"));
    let doubling =
        lines(40, |n| format!("a{n} -< a{0}, x. a{n} -< a{0}, y.", n + 1)) + "a40. x. y.";
    // Arguments are needed only for what is contested.
    assert_eq!(ask(&doubling, &["a0"]), [Yes]);
    assert!(fault(&(doubling + " ~a0 -< x."), "a0").contains("too many arguments for a"));
}

#[test]
fn deep_chains_and_long_lines_do_not_overflow_the_stack() {
    let chain = lines(20_000, |n| format!("a{n} -< a{}.", n + 1)) + "a20000. ~a0 -< a20000.";
    assert_eq!(ask(&chain, &["a0"]), [No]);
    let line = lines(5_000, |n| format!("a{n} -< not a{}.", n + 1));
    assert_eq!(ask(&line, &["a0", "a1"]), [Undecided, Yes]);
    let verdict = reasoner(&line)
        .explain(&"a4900".parse().unwrap(), Extent::Complete, &Context::default())
        .unwrap();
    assert!(verdict.to_string().contains("1 defeaters are not shown"));
}

/// Figure 3 of the InCA paper, under its labels.
const WORM: &str = "
    evidOf(baja). evidOf(mojave). motiv(baja, krasnovia).
    ~condOp(baja) <- condOp(mojave).  ~condOp(mojave) <- condOp(baja).
    condOp(X) <- evidOf(X), isCap(X), motiv(X, krasnovia), tgt(krasnovia).
    f1: hasMseInvest(baja) -< true.  f2: tgt(krasnovia) -< true.  f3: ~expCw(baja) -< true.
    d1a: condOp(baja) -< evidOf(baja).  d1b: condOp(mojave) -< evidOf(mojave).
    d2: condOp(baja) -< isCap(baja).  d3: condOp(baja) -< motiv(baja, krasnovia), tgt(krasnovia).
    d4: isCap(baja) -< hasMseInvest(baja).  d5: ~isCap(X) -< ~expCw(X).";

#[test]
fn incas_examples_2_5_to_2_7() {
    let queries = ["condOp(baja)", "isCap(baja)"].map(|query| query.parse().unwrap());
    let graph = reasoner(WORM).defeat_graph(&queries, &Context::default()).unwrap();
    let labels = |at: usize| {
        let mut labels: Vec<&str> =
            graph.arguments[at].0.rules().filter_map(delp::Rule::label).collect();
        labels.sort_unstable();
        labels.join(" ")
    };
    let arguments: Vec<String> = (0..graph.arguments.len())
        .map(|at| format!("{}: {}", graph.arguments[at].0.claim(), labels(at)))
        .collect();
    let (a1, a2, a3, a4, a5, a6, a7) =
        ("d1a", "d4 f1 f2", "d2 d4 f1", "d3 f2", "d4 f1", "d1b", "d5 f3");
    let claims =
        ["condOp(baja)"; 4].into_iter().chain(["isCap(baja)", "~condOp(baja)", "~isCap(baja)"]);
    for (claim, rules) in claims.zip([a1, a2, a3, a4, a5, a6, a7]) {
        assert!(
            arguments.contains(&format!("{claim}: {rules}")),
            "{claim}: {rules} in {arguments:?}"
        );
    }
    let kinds = |from: &str, to: &str| {
        let between = graph
            .attacks
            .iter()
            .filter(|attack| labels(attack.from) == from && labels(attack.to) == to);
        between.fold((false, false), |(proper, blocking), attack| {
            (proper | attack.defeat.proper, blocking | attack.defeat.blocking)
        })
    };
    // A1 and A6 block each other, as do A5 and A7, and A7 reaches A2 through A5.
    assert!(
        [(a1, a6), (a6, a1), (a5, a7), (a7, a5), (a7, a2)]
            .iter()
            .all(|(from, to)| kinds(from, to).1)
    );
    // A6 presumes nothing, so it beats A2 to A4, and their attacks on it fail.
    assert!([a2, a4].iter().all(|weaker| kinds(a6, weaker).0 && !kinds(weaker, a6).0));
    assert_eq!(ask(WORM, &["condOp(baja)", "condOp(mojave)"]), [Yes, No]);
    let by_specificity =
        Reasoner::new(&WORM.parse::<Program>().unwrap().with_criterion(Criterion::Specificity))
            .unwrap();
    assert_eq!(by_specificity.answer(&queries[0], &Context::default()).unwrap(), Undecided);
}

#[test]
fn a_verdict_as_a_tree_as_sentences_and_as_pictures() {
    let text = r#"f(X) -< b(X). b(X) <- c(X). ~f(X) -< c(X). c("<k>"). wording(f(X), "X flies"). wording(c(X), "X is a chicken")."#;
    let verdict = reasoner(text)
        .explain(&r#"f("<k>")"#.parse().unwrap(), Extent::Decisive, &Context::default())
        .unwrap();
    assert!(verdict.to_string().contains("✗ f(\"<k>\")\n│   f(\"<k>\") -< b(\"<k>\").\n│   b(\"<k>\") <- c(\"<k>\").\n└─ ✓ ~f(\"<k>\")  (is stronger)"), "{verdict}");
    assert!(verdict.sentences().contains("But a stronger argument disputes that <k> flies. Presumably it is false that <k> flies, because <k> is a chicken."));
    let graph = DefeatGraph::from(&verdict);
    assert!(graph.to_dot().contains("a1 -> a0 [style=solid]"));
    assert!(
        graph.to_svg().unwrap().contains("&lt;k&gt;") && !graph.to_svg().unwrap().contains("<k>")
    );
}

#[test]
fn rules_conform_as_an_attributor_and_doubt_is_a_presumption() {
    let program = "condOp(a, I) -< tool(I, x). condOp(b, I) -< tool(I, y). ~condOp(X, I) <- condOp(Y, I), X != Y.".parse().unwrap();
    let rules =
        Rules::new("rules", program, Inquiry::new(&Candidates::new(["a", "b", "c"]).unwrap()))
            .unwrap();
    let [x, y] = ["x", "y"].map(|tool| Indicator::new("tool", tool));
    testing::check(&rules, &[x.clone(), y.clone(), Indicator::new("literal", "tool(incident, x)")])
        .unwrap();
    let restored: Rules = rules.store().unwrap().state().unwrap();
    let opinion = |incident| {
        restored
            .attribute(&incident, &Context::default())
            .unwrap()
            .map(|o| o.probabilities().to_vec())
    };
    assert_eq!(opinion(Incident::from_iter([x.clone(), y.clone()])), None);
    assert_eq!(
        opinion(Incident::from_iter([x.with_confidence(0.5).unwrap(), y])),
        Some(vec![0.0, 1.0, 0.0])
    );
}

proptest! {
    #[test]
    fn no_text_panics_and_what_is_read_prints_back(text in r#"(a|X|_|1|\.5|é|not |true|oneOf|wording|has_priority| |[~(),.:@\[\]"'\\%=\n]|-<|<-|/\*|\+-){0,14}\."#) {
        if let Ok(program) = text.parse::<Program>() {
            prop_assert_eq!(program.to_string().parse::<Program>()?.to_string(), program.to_string());
        }
    }
}

#[test]
fn a_variable_that_only_default_negation_has_means_no_such() {
    let text = "p(a). p(b). q(a, c). free(X) -< p(X), not q(X, _).";
    assert_eq!(ask(text, &["free(a)", "free(b)"]), [Undecided, Yes]);
}

#[test]
fn a_number_and_a_text_are_in_no_order() {
    let text = "level(high). over -< level(X), X > 9. under -< level(X), X <= 9. other -< level(X), X != 9.";
    assert_eq!(ask(text, &["over", "under", "other"]), [Undecided, Undecided, Yes]);
}

#[test]
fn a_capitalised_name_in_a_fact_is_doubted() {
    let warnings = "bird(Tweety). same(X, X). any(X).".parse::<Program>().unwrap().warnings(&[]);
    assert!(warnings.len() == 1 && warnings[0].message.contains("`Tweety` is a variable"));
}
