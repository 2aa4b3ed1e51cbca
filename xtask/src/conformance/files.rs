//! Files that analysts bring.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Run, cases};

pub(super) fn read(run: &mut Run) -> Result<()> {
    for row in cases(run, "cases/files", &["file"])?.into_values().flatten() {
        let (file, missing) = (&row["file"], &row["not_in_enterprise_18_1"]);
        let incidents = match run.attributor(&["read", &format!("cases/files/{file}")]) {
            Err(error) => {
                run.check(
                    missing == "all" && error.to_string().contains("--attack"),
                    &format!("{error:#}"),
                );
                continue;
            }
            Ok(incidents) => incidents,
        };
        let list = |key: &'static str| {
            incidents
                .iter()
                .flat_map(move |incident| incident[key].as_array().into_iter().flatten())
        };
        let found: BTreeSet<&str> =
            list("techniques").filter_map(|item| item.get("id").unwrap_or(item).as_str()).collect();
        let wanted: BTreeSet<&str> = row["techniques"].split_terminator(';').collect();
        run.check(found == wanted, &format!("{file}: {:?} differ", &found ^ &wanted));
        let notes: String = list("notes").filter_map(serde_json::Value::as_str).collect();
        run.check(
            missing.split_terminator(';').all(|id| notes.contains(id)),
            &format!("{file}: its notes lack {missing}"),
        );
    }
    Ok(())
}
