//! Awareness programmes.

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, run, run_in};

const ROSTER: &str = "Staff\r\n\r\nE-mail;First name;Department\r\nu1@example.org;=cmd();<b>Sales\r\nU2@Example.org;;IT\r\nu3@example.org;;IT\r\n";
const RESULTS: &str = "id,status,send_date,modified_date,email
a,Clicked Link,2026-05-04T09:00:00.5Z,2026-05-04T09:00:03Z,u1@example.org
b,'Submitted Data,2026-05-04T09:00:01Z,2026-05-04T09:00:02Z,u2@example.org
c,Error,2026-05-04T09:00:02Z,2026-05-04T09:00:02Z,u3@example.org
d,Email Opened,2026-05-04T09:00:03Z,2026-05-04T10:00:00Z,left@example.org
";
const EVENTS: &str = r#"campaign_id,email,time,message,details
1,,2026-05-04T08:59:00Z,Campaign Created,
1,u2@example.org,2026-05-04T09:00:02Z,Submitted Data,"{""password"":""hunter2""}"
1,u2@example.org,2026-05-04T11:00:01+02:00,Email Sent,
2,u2@example.org,2026-06-01T09:00:00Z,Email Sent,
"#;
const MICROSOFT: &str =
    "UserMail,Compromised,EmailLinkClicked_TimeStamp,SuccessfullyDeliveredEmail_TimeStamp
u1@example.org,No,--,7/6/2026 1:00:00 PM
u2@example.org,No,--,--
u3@example.org,No,7/6/2026 2:00:00 PM,7/6/2026 1:00:00 PM
";

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in
        [("staff", ROSTER), ("results", RESULTS), ("events", EVENTS), ("microsoft", MICROSOFT)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn bandit(folder: &TempDir, arguments: &str, input: &str) -> Ran {
    run_in(folder, &format!("bandit {arguments} --roster staff --types invoice,parcel"), input)
}

/// Each tested pair as `user type responses/tests`.
fn counts(arguments: &str, input: &str) -> Vec<String> {
    let ran = bandit(&folder(), &format!("report --format json {arguments}"), input);
    assert_eq!((ran.code, ran.json().len()), (0, 6), "{}", ran.err);
    let shown = |line: &Value| {
        format!(
            "{} {} {}/{}",
            &line["user"].as_str().unwrap()[1..2],
            line["type"].as_str().unwrap(),
            line["responses"],
            line["tests"]
        )
        .replace(".0", "")
    };
    let mut all: Vec<String> =
        ran.json().iter().filter(|line| line["tests"] != 0.0).map(shown).collect();
    all.sort();
    all
}

#[test]
fn every_export_is_read_and_a_test_counts_once() {
    assert_eq!(
        counts("invoice=results invoice=results invoice=events parcel=microsoft", ""),
        ["1 invoice 1/1", "1 parcel 0/1", "2 invoice 1/2", "3 parcel 1/1"]
    );
    assert_eq!(
        counts("invoice=results --ignore-clicks-within 5", ""),
        ["1 invoice 0/1", "2 invoice 1/1"]
    );
}

#[test]
fn a_filled_in_plan_is_a_file_of_results() {
    let plan = bandit(&folder(), "plan --tests 3 --format csv", "").out;
    assert!(counts("-", &plan).is_empty());
    assert_eq!(counts("-", &(plan.clone() + &plan.replace(",1,\n", ",1,yes\n"))).len(), 3);
    assert_eq!(bandit(&folder(), "plan --tests 3 --rest 1 --format json -", &plan).out, "");
}

#[test]
fn dated_campaigns_are_rounds_and_groups_are_for_gophish() {
    let folder = folder();
    let ran =
        bandit(&folder, "plan invoice=events parcel=microsoft --tests 3 --gophish groups", "");
    assert!(ran.out.starts_with("Round 4\n"), "{}{}", ran.out, ran.err);
    let groups = ["invoice", "parcel"].map(|name| {
        std::fs::read_to_string(folder.path().join(format!("groups/{name}.csv"))).unwrap()
    });
    assert!(groups.iter().all(|group| group.starts_with("First Name,Last Name,Email,Position\n")));
    assert!(groups.concat().contains("\n'=cmd(),,u1@example.org,\n"));
}

#[test]
fn details_never_come_out() {
    let folder = folder();
    for damage in [
        "",
        "1,u2@example.org,2026-05-04T09:00:02Z,hunter2\n",
        "1,hunter2,2026-05-04T09:00:02Z,Email Sent\n",
        "1,u2@example.org,hunter2,Email Sent\n",
        "1,\"hunter2",
    ] {
        for format in ["text", "json", "csv", "html"] {
            let ran = bandit(
                &folder,
                &format!("report invoice=- --format {format}"),
                &format!("{EVENTS}{damage}"),
            );
            assert!(!(ran.out + &ran.err).contains("hunter2"));
        }
    }
    assert_eq!(run_in(&folder, "bandit report --roster events --types a", "").code, 1);
}

#[test]
fn names_can_be_left_out_and_stay_text() {
    let folder = folder();
    for format in ["text", "json", "csv", "html"] {
        let out =
            bandit(&folder, &format!("report invoice=results --anonymous --format {format}"), "")
                .out;
        assert!(out.contains("user 1") && !out.contains("xample.org") && !out.contains("Sales"));
    }
    assert!(bandit(&folder, "report --format html", "").out.contains("&lt;b&gt;Sales"));
}

#[test]
fn errors_name_their_cause() {
    for (arguments, input, cause) in [
        ("report invoice=-", &*RESULTS.replace("Error", "Bounced"), "line 4: the status `Bounced`"),
        ("report results", "", "TYPE=FILE"),
        (
            "report -",
            "user,type,round,responded\nu1@example.org,voucher,1,no",
            "`voucher` is none of invoice, parcel",
        ),
        ("plan --tests 4", "", "more than the 3 users"),
        ("report --threshold 30", "", "between 0 and 1"),
    ] {
        let ran = bandit(&folder(), arguments, input);
        assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn a_simulation_says_how_many_rounds_it_takes() {
    let drawn = run(
        "bandit simulate --users 60 --tests 60 --rounds 12 --runs 2 --target 0.16 --format json",
        "",
    )
    .json();
    assert!(
        drawn[0]["curves"][0]["rounds_to_target"].is_u64()
            && drawn[0]["curves"][1]["rounds_to_target"].is_null()
    );
    let real = bandit(
        &folder(),
        "simulate invoice=results --rounds 3 --runs 1 --cap 2 --tests 3 --format json",
        "",
    )
    .json();
    assert_eq!(real[0]["curves"][0]["errors"][3]["tests"], 4.0);
}

#[test]
fn results_are_not_written_over_and_blanks_are_not_guessed() {
    let folder = folder();
    let ran = bandit(&folder, "plan --tests 1 --output results", "");
    assert!(ran.code == 1 && ran.err.contains("would be lost"), "{}", ran.err);
    assert_eq!(std::fs::read_to_string(folder.path().join("results")).unwrap(), RESULTS);

    let blanks = (2..7).map(|round| format!("u2@example.org,parcel,{round},\n"));
    let results = blanks
        .fold("user,type,round,responded\nu1@example.org,parcel,1,yes\n".to_owned(), |all, row| {
            all + &row
        });
    let ran = bandit(&folder, "report --threshold 30% -", &results);
    assert!(ran.code == 1 && ran.err.contains("line 3: only those who responded"), "{}", ran.err);
}
