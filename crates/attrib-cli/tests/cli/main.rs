//! The command, as scripts and people use it.
#![cfg(test)]

mod bandit;
mod kb;
mod logic;
mod prose;
mod ranking;
mod reports;
mod stored;
mod support;
