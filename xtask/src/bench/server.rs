//! The workbench's API, over one kept-alive connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::duration;
use crate::shell::{in_workspace, output};

const REQUESTS: usize = 10_000;

pub(super) fn run(program: &Path) -> Result<()> {
    let mut server =
        Command::new(program).args(["serve", "--port=0"]).stdout(Stdio::piped()).spawn()?;
    let mut address = String::new();
    BufReader::new(server.stdout.take().context("no output")?).read_line(&mut address)?;
    let outcome = measure(address.trim().trim_start_matches("http://"), server.id());
    server.kill()?;
    server.wait()?;
    outcome
}

fn measure(address: &str, process: u32) -> Result<()> {
    let incident = std::fs::read_to_string(in_workspace("crates/attrib/examples/incident.json"))?;
    let empty = format!("GET /api/ping HTTP/1.1\r\nHost: {address}\r\n\r\n");
    let rank = format!(
        "POST /api/rank HTTP/1.1\r\nHost: {address}\r\nContent-Length: {}\r\n\r\n{incident}",
        incident.len()
    );
    let mut connection = BufReader::new(TcpStream::connect(address)?);
    let mut median = |request: &str| {
        let mut times = (0..REQUESTS)
            .map(|_| round_trip(&mut connection, request))
            .collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let memory = output(Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]))?;
        anyhow::Ok((times[REQUESTS / 2], memory.trim().to_owned()))
    };
    let ((empty, _), (_, before), (rank, after)) =
        (median(&empty)?, median(&rank)?, median(&rank)?);
    println!(
        "\nThe API: a ranking takes {}, {:.1}× an empty request ({}; the aim is under 5×). \
         Memory is {before} kB, and {after} kB after {REQUESTS} more.",
        duration(rank),
        rank / empty,
        duration(empty)
    );
    Ok(())
}

fn round_trip(connection: &mut BufReader<TcpStream>, request: &str) -> Result<f64> {
    let (start, mut head) = (Instant::now(), String::new());
    connection.get_mut().write_all(request.as_bytes())?;
    while !head.ends_with("\r\n\r\n") {
        ensure!(connection.read_line(&mut head)? > 0, "the server closed the connection");
    }
    ensure!(head.starts_with("HTTP/1.1 20"), "the server answered {head}");
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    connection.read_exact(&mut vec![0; length.unwrap_or(0)])?;
    Ok(start.elapsed().as_secs_f64())
}
