//! Bytes in: text, or one of the few binary forms.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

/// The largest document, and the longest line of JSON Lines.
pub(crate) const MAX_MIB: usize = 64;
pub(crate) const MAX_BYTES: usize = MAX_MIB << 20;

const ACCEPTED: &str = "we read JSON incidents, Navigator layers, STIX, Attack Flow, MISP events, Sigma rules, \
    Elastic, Wazuh, Sentinel and Defender alerts, CSV, TSV, xlsx, text, Markdown, HTML and PDF";

/// What other files start with.
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"\x1F\x8B", "a gzip archive, which needs unpacking"),
    (b"\xD0\xCF\x11\xE0", "an old or encrypted Office file"),
    (b"{\\rtf", "an RTF document"),
    (b"\x89PNG", "a picture"),
    (b"\xFF\xD8\xFF", "a picture"),
    (b"ElfFile", "a Windows event log"),
    (b"\x7FELF", "a program, and not text"),
];

pub(crate) type Text<'a> = Box<dyn BufRead + 'a>;

pub(crate) enum Source<'a> {
    /// UTF-8, from that or from UTF-16 with a byte-order mark.
    Text(Text<'a>),
    Workbook(Vec<u8>),
    #[cfg(feature = "pdf")]
    Pdf(Vec<u8>),
}

pub(crate) fn open<'a>(mut source: impl Read + 'a) -> Result<Source<'a>, Error> {
    let mut start = Vec::new();
    source.by_ref().take(8).read_to_end(&mut start)?;
    if let Some((_, what)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(Error::File(unreadable(what)));
    }
    if start.starts_with(b"PK\x03\x04") {
        return Ok(Source::Workbook(whole(start, source)?));
    }
    if start.starts_with(b"%PDF-") {
        #[cfg(feature = "pdf")]
        return Ok(Source::Pdf(whole(start, source)?));
        #[cfg(not(feature = "pdf"))]
        return Err(Error::File("it is a PDF, which needs the feature `pdf`".to_owned()));
    }
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(source));
    Ok(Source::Text(Box::new(BufReader::with_capacity(1 << 16, text))))
}

/// What has been read of a source, with the rest.
pub(crate) fn whole(mut start: Vec<u8>, rest: impl Read) -> Result<Vec<u8>, Error> {
    rest.take((MAX_BYTES + 1).saturating_sub(start.len()) as u64).read_to_end(&mut start)?;
    if start.len() > MAX_BYTES {
        return Err(Error::File(format!(
            "it is larger than the limit of {MAX_MIB} MiB; JSON Lines and CSV have no limit"
        )));
    }
    Ok(start)
}

pub(crate) fn unreadable(what: &str) -> String {
    format!("it looks like {what}; {ACCEPTED}")
}

pub(crate) fn not_unicode(line: usize) -> Error {
    Error::Record {
        line,
        cause: "the text is neither UTF-8 nor UTF-16; save it as UTF-8".to_owned(),
    }
}
