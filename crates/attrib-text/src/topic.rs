//! What a text is about. A classifier that knows only attacks would find one in any manual.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::words;

/// Words, or their first six letters, that tell of hostility, of computers, or of both.
const HOSTILE: &str = "actor actors advers attack breach compro dumped evade evaded evasio exploi implan \
    incide infect intrud intrus latera lure lures payloa persis rogue steal steals stolen stole suspic threat \
    unauth victim";
const TECHNICAL: &str = "admin admini binary browse creden comman comput data databa dll dns domain downlo email \
    emails encryp exe execut file files firewa host hosts http https inject intern linux login logon logs macro \
    macros networ passwo powers proces protoc rdp regist schedu screen script server shell smb softwa ssh \
    system url vpn vulner web window wmi";
const BOTH: &str = "apt backdo beacon botnet c2 cve cybera droppe exfilt hacker hacked keylog lsass malici \
    malwar obfusc phishi ransom rootki spearp spywar trojan webshe";
/// Each sort must come once in so many words. Threat reports have ten times that.
const SPARSEST: usize = 200;

/// `names` counts the groups and the software that it mentions.
pub(crate) fn is_intrusion(text: &str, names: usize) -> bool {
    static CUES: LazyLock<HashMap<&str, [usize; 2]>> = LazyLock::new(|| {
        let lists = [(HOSTILE, [1, 0]), (TECHNICAL, [0, 1]), (BOTH, [1, 1])];
        lists
            .into_iter()
            .flat_map(|(list, sorts)| list.split(' ').map(move |cue| (cue, sorts)))
            .collect()
    });
    let (mut counts, mut length, mut start) = ([names; 2], 0, String::new());
    for word in words(text) {
        start.clear();
        start.extend(word.chars().take(6).map(|c| c.to_ascii_lowercase()));
        let [hostile, technical] = CUES.get(start.as_str()).copied().unwrap_or_default();
        (counts, length) = ([counts[0] + hostile, counts[1] + technical], length + 1);
    }
    counts.iter().all(|count| count * SPARSEST >= length.max(1))
}
