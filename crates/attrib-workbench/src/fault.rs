//! Errors, as JSON.

use attrib::delp::{self, Diagnostic};
use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug, Serialize)]
pub(crate) struct Fault {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    /// The key of the request that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<Diagnostic>,
}

impl Fault {
    pub(crate) fn new(error: impl Into<String>) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            error: error.into(),
            field: None,
            diagnostics: Vec::new(),
        }
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn of_field(field: &'static str, error: delp::Error) -> Self {
        let fault = Self { field: Some(field), ..Self::new(error.to_string()) };
        match error {
            delp::Error::Syntax(diagnostics) => Self { diagnostics, ..fault },
            _ => fault,
        }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

/// A request's body, which may have been too large.
pub(crate) type Body = Result<Bytes, BytesRejection>;

pub(crate) fn bytes(body: Body) -> Result<Bytes, Fault> {
    body.map_err(|refusal| match refusal.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            let (file, other) = (crate::FILE_BYTES >> 20, crate::JSON_BYTES >> 20);
            Fault::new(format!(
                "the request is over the limit: {file} MiB for incidents, and else {other} MiB"
            ))
            .with_status(status)
        }
        _ => refusal.into(),
    })
}

pub(crate) fn json<T: DeserializeOwned>(body: Body) -> Result<T, Fault> {
    serde_json::from_slice(&bytes(body)?)
        .map_err(|error| Fault::new(format!("in the request: {error}")))
}
