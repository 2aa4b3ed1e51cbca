//! The API, as another program sees it.
#![cfg(test)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use attrib_workbench::Workbench;
use serde_json::{Value, json};

fn start() -> SocketAddr {
    let workbench = Workbench::bind(attrib::Model::embedded().unwrap(), 0).unwrap();
    let address = workbench.address();
    std::thread::spawn(move || workbench.run());
    address
}

/// In HTTP/1.0, so that no answer comes in chunks.
fn send(server: SocketAddr, start: &str, headers: &str, body: &str) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(server).unwrap();
    let request =
        format!("{start} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    // The server may refuse before it has read everything.
    _ = stream.write_all(request.as_bytes());
    BufReader::new(stream)
}

fn exchange(server: SocketAddr, start: &str, headers: &str, body: &str) -> (u16, String) {
    let mut answer = String::new();
    _ = send(server, start, headers, body).read_to_string(&mut answer);
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
}

fn post(server: SocketAddr, path: &str, body: &Value) -> (u16, Vec<Value>) {
    let (status, text) =
        exchange(server, &format!("POST /api/{path}"), "Host: localhost", &body.to_string());
    (status, text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn only_loopback_names_and_our_own_pages_are_answered() {
    let server = start();
    let status = |headers: &str| exchange(server, "GET /api/ping", headers, "").0;
    assert_eq!(status("Host: localhost:80\r\nOrigin: http://localhost:80"), 204);
    for headers in [
        "Host: rebound.example",
        "Host: localhost.example:80",
        "Accept: */*",
        "Host: localhost:80\r\nOrigin: http://localhost:81",
        "Host: localhost:80\r\nOrigin: null",
    ] {
        assert_eq!(status(headers), 403, "{headers}");
    }
    assert_eq!(exchange(server, "GET /../Cargo.toml", "Host: localhost", "").0, 404);
}

#[test]
fn a_ranking_is_the_library_s() {
    let (status, results) = post(start(), "rank?top=1", &json!({"software": ["WellMess"]}));
    let incident = attrib::Incident::from_iter([attrib::Indicator::software("WellMess")]);
    let expected = attrib::Model::embedded().unwrap().assess(&incident).unwrap().with_top(1);
    assert_eq!((status, &results[0]["ranking"]), (200, &json!(expected)["ranking"]));
}

#[test]
fn faults_name_their_field_and_line() {
    let server = start();
    let (status, fault) = post(server, "delp", &json!({"program": "a.\nb -< ,."}));
    assert_eq!(
        (status, &fault[0]["field"], &fault[0]["diagnostics"][0]["line"]),
        (400, &json!("program"), &json!(2))
    );
    assert!(
        post(server, "delp", &json!({"programme": ""})).1[0]["error"]
            .as_str()
            .unwrap()
            .contains("programme")
    );
    assert_eq!(post(server, "rank?format=pdf", &json!({})).0, 400);
    assert_eq!(post(server, "delp", &json!({"program": " ".repeat(8 << 20)})).0, 413);
    assert_eq!(post(server, "rank", &json!(vec![json!({"id": "x"}); 1001])).0, 400);
}

#[test]
fn both_methods_give_intervals_and_scenarios() {
    let server = start();
    for method in ["delp3e", "inca"] {
        let request =
            json!({"method": method, "program": "e : 0.25. a -< true @ e.", "queries": ["a"]});
        let interval = &post(server, "intervals", &request).1.pop().unwrap()["intervals"][0];
        assert!(
            (interval["lower"].as_f64().unwrap() - 0.25).abs() < 1e-6 && interval["exact"] == true
        );
        assert!(
            post(server, "scenarios", &request).1[0]["html"].as_str().unwrap().contains("stands")
        );
    }
}

#[test]
fn slow_queries_hold_up_no_other_and_end_with_their_connections() {
    let server = start();
    let link = |(a, b): (u32, u32)| format!("e{a}_{b} : 0.5. link({a}, {b}) @ e{a}_{b}.\n");
    let links: String = (0..12).flat_map(|a| (0..12).map(move |b| (a, b))).map(link).collect();
    let program = format!("at(0). at(Y) <- at(X), link(X, Y).\n{links}");
    let slow = json!({"method": "delp3e", "program": program, "queries": ["at(11)"]}).to_string();
    let begin = || {
        let mut answer = send(server, "POST /api/intervals", "Host: localhost", &slow);
        assert!(answer.by_ref().lines().any(|line| line.unwrap().contains("\"exact\":false")));
        answer
    };
    let quick = || post(server, "delp", &json!({"program": "a -< true."})).0;
    let running = begin();
    assert_eq!(quick(), 200);
    drop(running);
    // More than there are workers: each must have been freed.
    (0..9).for_each(|_| drop(begin()));
    assert_eq!(quick(), 200);
}
