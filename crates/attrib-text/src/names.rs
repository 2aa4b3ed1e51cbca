//! The names of software and of groups in a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use attack_kb::{Entry, Kind, KnowledgeBase};
use foldhash::HashMap;

use crate::{is_among, place, words};

/// Names that are also commands, and ordinary words.
const COMMANDS: &str = "arp at attrib cmd expand ftp net ping reg route";
const SUBCOMMANDS: &str = "accounts add command commands config delete export group import localgroup print query \
    save session share start stop time use user users utility view";
/// Names that are also words or phrases, without their spaces.
const WORDS: &str = "actionrat agenda anchor andromeda apostle appleseed aurora avemaria avenger backspace badrabbit \
    bazar biscuit blackenergy bloodhound bookworm boombox braveprince bumblebee calendar cannon canopy carbon chaos \
    cherrypicker chopstick covenant crimson crutch cuba deadeye deadwood denis disco donut driftwood dustpan elise \
    elmer embargo emissary empire epic explosive ferocious flame flamer gazer golddragon goldeneye griffon havoc \
    haymaker helminth hildegard james kevin linedancer linerunner lowball lucifer lurid lv mango maze meek meteor \
    milan mistype mori mosquito mythic nebulae nightclub ninja octopus pacemaker page pandora peppy photo plead \
    poisonivy pony powerless powerloader prestige proton quickassist raindrop ramsay reaver reptile responder \
    riptide risingsun rover royal ruler samurai sardonic scorpion shark shipshape skeletonkey skid sliver solar \
    soldier soundbite spaceship spark spica sunburst sunspot supernova teardrop tokencontrol tor trailblazer trinity \
    unknownlogger uppercut usbstealer vermin viper windshield";
/// Names that reports nearly always use for something else.
const GENERIC: &str = "httpclient ps1 wiper zlib";
const CUES_AFTER: &str = "agent backdoor beacon botnet c2 downloader dropper framework implant implants loader malware \
    payload ransomware rat rootkit sample samples stager stealer tool toolkit trojan variant webshell wiper worm";
const CUES_BEFORE: &str = "backdoor deployed deploying deploys dropped dubbed executed implant installed malware \
    powershell ran ransomware trojan used uses using";
const COMPARISONS: &str = "not resemble resembles resembling similar unlike";

/// How a name must be written to count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    Group,
    Command,
    Word,
    Distinctive,
}

struct Name {
    spelling: String,
    rule: Rule,
    /// The software, unless several have this name.
    software: Option<String>,
}

/// By their letters and digits, in lower case. `None` is only the start of a name.
pub(crate) struct Names(HashMap<String, Option<Name>>);

pub(crate) struct Mention<'a> {
    pub(crate) range: Range<usize>,
    pub(crate) is_group: bool,
    pub(crate) software: Option<&'a str>,
}

impl Names {
    pub(crate) fn new(base: &KnowledgeBase) -> Self {
        let mut names = Self(HashMap::default());
        let software = || Kind::SOFTWARE.iter().flat_map(|&kind| base.entries(kind));
        for entry in software() {
            for alias in entry.aliases() {
                let name = names.add(alias, entry);
                name.software.take_if(|id| id != entry.id());
            }
        }
        // A main name outranks another entry's alias.
        software().for_each(|entry| {
            names.add(entry.name(), entry).software = Some(entry.id().to_owned())
        });
        for entry in base.entries(Kind::Group).chain(base.entries(Kind::Campaign)) {
            for name in entry.aliases().chain([entry.name()]) {
                let short =
                    [" Team", " Group", " Gang"].iter().find_map(|end| name.strip_suffix(end));
                // A campaign that is named after its malware is no verdict.
                for name in short.into_iter().chain([name]) {
                    let name = names.add(name, entry);
                    if entry.kind() == Kind::Group || name.software.is_none() {
                        name.rule = Rule::Group;
                    }
                }
            }
        }
        GENERIC.split(' ').for_each(|key| drop(names.0.insert(key.to_owned(), None)));
        names
    }

    fn add(&mut self, spelling: &str, entry: Entry<'_>) -> &mut Name {
        static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| {
            let commands = COMMANDS.split(' ').map(|name| (name, Rule::Command));
            commands.chain(WORDS.split(' ').map(|name| (name, Rule::Word))).collect()
        });
        let mut key = String::new();
        for word in words(spelling) {
            key.push_str(&word.to_ascii_lowercase());
            self.0.entry(key.clone()).or_default();
        }
        let rule = RULES.get(key.as_str()).copied().unwrap_or(Rule::Distinctive);
        let software = Kind::SOFTWARE.contains(&entry.kind()).then(|| entry.id().to_owned());
        self.0.entry(key).or_default().get_or_insert(Name {
            spelling: spelling.to_owned(),
            rule,
            software,
        })
    }

    /// Where names overlap, the first and longest counts.
    pub(crate) fn mentions(&self, sentence: &str) -> Vec<Mention<'_>> {
        let (mut mentions, mut key) = (Vec::<Mention<'_>>::new(), String::new());
        for first in words(sentence) {
            let start = place(sentence, first).start;
            if mentions.last().is_some_and(|last| start < last.range.end) {
                continue;
            }
            let (mut longest, mut end) = (None, start);
            key.clear();
            for word in words(&sentence[start..]) {
                let next = place(sentence, word);
                key.push_str(word);
                key.make_ascii_lowercase();
                let is_joined = next.start - end <= 1;
                let Some(name) = self.0.get(&key).filter(|_| is_joined) else { break };
                end = next.end;
                let fitting = name.as_ref().filter(|name| name.fits(sentence, start..end));
                longest = fitting
                    .map(|name| Mention {
                        range: start..end,
                        is_group: name.rule == Rule::Group
                            || (name.rule != Rule::Command && names_people(&sentence[end..])),
                        software: name.software.as_deref(),
                    })
                    .or(longest);
            }
            mentions.extend(longest);
        }
        mentions
    }

    /// The sentence without the names of groups and campaigns.
    pub(crate) fn anonymous(&self, mut sentence: String) -> String {
        for mention in self.mentions(&sentence).iter().rev().filter(|mention| mention.is_group) {
            sentence.replace_range(mention.range.clone(), "");
        }
        sentence
    }
}

/// "The Clop gang" is an actor, though ATT&CK knows the name only as software.
fn names_people(after: &str) -> bool {
    let next = after.strip_prefix(' ').and_then(|rest| words(rest).next());
    next.is_some_and(|word| is_among(word, "crew gang group"))
}

impl Name {
    fn fits(&self, sentence: &str, range: Range<usize>) -> bool {
        let (before, written, after) =
            (&sentence[..range.start], &sentence[range.clone()], &sentence[range.end..]);
        let next = after.strip_prefix([' ', '-']).and_then(|rest| words(rest).next());
        let is_exact = written == self.spelling;
        let is_compared = || words(before).rev().take(3).any(|word| is_among(word, COMPARISONS));
        match self.rule {
            // In lower case it may be a plain word, unless it is known to be a name.
            Rule::Group => !written.chars().all(char::is_lowercase) || self.software.is_some(),
            _ if is_compared() => false,
            Rule::Command => {
                let is_option = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic());
                let has_option = [" /", " -", r" \\"]
                    .iter()
                    .filter_map(|mark| after.strip_prefix(mark))
                    .any(is_option);
                // "at" and a path is only English.
                let is_at = written.eq_ignore_ascii_case("at");
                let has_argument =
                    has_option || next.is_some_and(|word| is_among(word, SUBCOMMANDS));
                after.get(..4).is_some_and(|end| end.eq_ignore_ascii_case(".exe"))
                    || (is_at && after.starts_with(r" \\"))
                    || (!is_at && has_argument && !before.ends_with('.'))
                    || (before.ends_with('`') && after.starts_with(['`', ' ']))
            }
            Rule::Word => {
                // Capitals within a name, as in SUNBURST or BloodHound, are a cue by themselves.
                let stands_out = is_exact
                    && written.chars().skip(1).any(char::is_uppercase)
                    && sentence.contains(char::is_lowercase);
                let follows_a_cue =
                    words(before).next_back().is_some_and(|word| is_among(word, CUES_BEFORE))
                        && before.ends_with(' ')
                        && !after.starts_with(['\'', '’'])
                        && !next.is_some_and(|word| word.starts_with(char::is_uppercase));
                let has_cue = follows_a_cue || next.is_some_and(|word| is_among(word, CUES_AFTER));
                stands_out || (has_cue && (is_exact || written.starts_with(char::is_uppercase)))
            }
            Rule::Distinctive => is_exact || written.len() > 3,
        }
    }
}
