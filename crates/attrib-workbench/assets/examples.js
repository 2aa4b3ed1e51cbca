// Examples to start from. All are made up.

export const INCIDENTS = [
  {
    title: "A list of techniques and software",
    text: JSON.stringify({
      id: "Phishing at a ministry",
      year: 2026,
      techniques: ["T1566.002", "T1027.006", "T1553.005", "T1204.001", "T1059.001", "T1482", "T1090.004"],
      software: ["EnvyScout", "Cobalt Strike", "AdFind"],
    }),
  },
  {
    title: "A written report",
    text: `The attackers exploited a vulnerability in a public-facing VPN appliance and installed a web shell.
They dumped credentials from LSASS memory with Mimikatz, and moved laterally over RDP.
Files were compressed into password-protected archives and exfiltrated to cloud storage with Rclone.
Finally the ransomware deleted the volume shadow copies and encrypted the files on every server.`,
  },
  {
    title: "A false flag",
    text: JSON.stringify({
      id: "A wiper with borrowed implants",
      year: 2024,
      techniques: ["T1485", "T1561.002", "T1490", "T1570", "T1021.002", "T1003.001", "T1047", "T1484.001", "T1489"],
      software: ["HOPLIGHT", "Bankshot", "BADCALL"],
    }),
  },
];

/** @param {number} count */
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);

export const PROGRAMS = [
  {
    title: "Was the malware planted?",
    program: `% Malware points to its owner, unless planted.
owns(heron, beak).
found(beak).
forged_header(beak).
old_server(beak, heron).

did_it(G)  -< owns(G, M), found(M).
~did_it(G) -< owns(G, M), found(M), planted(M).

% The more specific argument wins.
planted(M)  -< forged_header(M).
~planted(M) -< forged_header(M),
               old_server(M, G), owns(G, M).

wording(did_it(G), "G is behind the attack").
wording(planted(M), "M was planted").
wording(owns(G, M), "M is the work of G").
wording(found(M), "M was found").
wording(forged_header(M), "the header of M is forged").
wording(old_server(M, G), "M calls an old server of G").
`,
  },
  {
    title: "A long debate",
    ask: "breached",
    complete: true,
    program: `% Each of 14 logs answers each of 14 doubts.
alert.
${upTo(14)
  .map((n) => `doubt(d${n}). log(l${n}).`)
  .join("\n")}

breached -< alert.
~breached -< alert, benign(D).
benign(D) -< doubt(D).
~benign(D) -< doubt(D), log(L).
`,
  },
];

/** Any link between neighbours in a square of hosts may be open. @param {number} side */
function mesh(side) {
  const link = (/** @type {string} */ from, /** @type {string} */ to) =>
    `${from}_${to} : 0.97.  link(${from}, ${to}) @ ${from}_${to}.`;
  const host = (/** @type {number} */ row, /** @type {number} */ column) => `r${row}c${column}`;
  const links = upTo(side).flatMap((a) =>
    upTo(side - 1).flatMap((b) => [link(host(a, b), host(a, b + 1)), link(host(b, a), host(b + 1, a))]),
  );
  return `% Can an intruder cross the network? There are 2^${links.length} worlds.
reached(r1c1).
reached(Y) <- reached(X), link(X, Y).
reached(X) <- reached(Y), link(X, Y).
crossed <- reached(${host(side, side)}).
~crossed -< not crossed.

${links.join("\n")}
`;
}

export const MODELS = [
  {
    title: "DeLP3E: has the office been breached?",
    queries: ["breach", "data_lost"],
    scenarios: [
      { name: "Now", evidence: ["Alert=yes"], add: [] },
      { name: "If it was patched", evidence: ["Patched=yes"], add: [] },
      { name: "If data is encrypted", evidence: [], add: ["encrypted"] },
    ],
    program: `% After @ is when a clause holds.
targeted  @ Campaign.
patched   @ Patched.
quiet     @ not Campaign.
keys_safe : 0.6.
encrypted @ keys_safe.

breach     -< targeted.
~breach    -< targeted, patched.
data_lost  -< breach.
~data_lost -< breach, encrypted.
~data_lost -< quiet.
`,
    network: `network office {}
variable Campaign { type discrete [ 2 ] { yes, no }; }
variable Patched { type discrete [ 2 ] { yes, no }; }
variable Alert { type discrete [ 2 ] { yes, no }; }
probability ( Campaign ) { table 0.2, 0.8; }
probability ( Patched ) { table 0.5, 0.5; }
probability ( Alert | Campaign, Patched ) {
  (yes, yes) 0.3, 0.7;  (yes, no) 0.9, 0.1;
  (no, yes) 0.05, 0.95;  (no, no) 0.05, 0.95;
}
`,
  },
  {
    title: "InCA: two suspects and a forgery",
    method: "inca",
    queries: ["condOp(X, raid)"],
    scenarios: [
      { name: "Now", evidence: [], add: [] },
      { name: "If the header is real", evidence: ["not forged"], add: [] },
    ],
    program: `% Ranges of probability, with no claim of independence.
code_of(heron)   : [0.85, 1].
server_of(otter) : [0.5, 0.7].
forged           : [0.6, 0.8].

clue(heron, raid)    @ code_of(heron).
clue(otter, raid)    @ server_of(otter).
planted(heron, raid) @ forged.

condOp(X, O)  -< clue(X, O).
~condOp(X, O) -< clue(X, O), planted(X, O).
oneOf(condOp(heron, raid), condOp(otter, raid)).
`,
  },
  { title: "DeLP3E: a long query that narrows", queries: ["crossed"], program: mesh(6) },
];
