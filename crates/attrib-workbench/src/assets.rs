//! The pages, which are part of the program.

use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::fault::Fault;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = &embedded![
    "api.js",
    "arguments.js",
    "dom.js",
    "editor.js",
    "examples.js",
    "icon.svg",
    "incident.js",
    "index.html",
    "main.js",
    "search.js",
    "uncertainty.js",
    "work.js",
    "workbench.css"
];

pub(crate) async fn find(method: Method, uri: Uri) -> Response {
    let wanted = Some(uri.path().trim_start_matches('/'))
        .filter(|name| !name.is_empty())
        .unwrap_or("index.html");
    let mut all = ASSETS.iter().chain(&[("report.css", attrib::formats::html::STYLE)]);
    let Some((name, text)) = all.find(|(name, _)| *name == wanted && method.is_safe()) else {
        return Fault::new("there is no such page")
            .with_status(StatusCode::NOT_FOUND)
            .into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *text).into_response()
}
