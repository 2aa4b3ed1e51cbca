//! The text of a PDF, in the order in which it is drawn.

use std::io::{ErrorKind, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{Name, Object};
use hayro_interpret::hayro_syntax::{Filter, LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};

use crate::source::MAX_BYTES;

const TIME_LIMIT: Duration = Duration::from_secs(20);
/// All its streams but pictures.
const UNPACKED_MIB: u64 = 512;
const DAMAGED: &str = "the PDF is damaged or cut short; get it again, or save it as text";

/// The text, and a note on pages without any. A thread of its own keeps a failure or a long wait in
/// the PDF library from the caller.
pub(super) fn text(bytes: &[u8]) -> Result<(String, Option<String>), String> {
    if !bytes[bytes.len().saturating_sub(4096)..].windows(5).any(|end| end == b"%%EOF") {
        return Err(DAMAGED.to_owned());
    }
    let ((sender, receiver), bytes) = (mpsc::channel(), bytes.to_vec());
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    thread.spawn(move || sender.send(extract(bytes))).map_err(|error| error.to_string())?;
    receiver.recv_timeout(TIME_LIMIT).map_err(|error| match error {
        RecvTimeoutError::Timeout => format!(
            "the PDF takes longer than the limit of {} seconds to read; save it as text",
            TIME_LIMIT.as_secs()
        ),
        RecvTimeoutError::Disconnected => DAMAGED.to_owned(),
    })?
}

fn extract(bytes: Vec<u8>) -> Result<(String, Option<String>), String> {
    let deadline = Instant::now() + TIME_LIMIT + Duration::from_secs(1);
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => "the PDF is encrypted; save a copy without its password",
        LoadPdfError::Invalid => DAMAGED,
    })?;
    check_streams(&pdf)?;
    let (cache, mut blank) = (InterpreterCache::new(), 0);
    let mut scribe = Scribe { text: String::new(), last: None, unmapped: 0, deadline };
    for page in pdf.pages().iter() {
        if page.raw().contains_key(b"Contents") && page.page_stream().is_none() {
            return Err(DAMAGED.to_owned());
        }
        let (before, settings) = (scribe.text.len(), InterpreterSettings::default());
        let mut context = Context::new(
            Affine::IDENTITY,
            Rect::new(0.0, 0.0, 1.0, 1.0),
            &cache,
            pdf.xref(),
            settings,
        );
        interpret_page(page, &mut context, &mut scribe);
        blank += usize::from(scribe.text.len() == before);
        // A sentence may go on overleaf.
        scribe.text.push('\n');
        scribe.last = None;
    }
    let pages = pdf.pages().len();
    if pages == 0 {
        Err(DAMAGED.to_owned())
    } else if blank == pages || scribe.unmapped > scribe.text.len() {
        Err("the PDF has no text that can be read, and may be a scan; run OCR on it first"
            .to_owned())
    } else {
        let note = format!(
            "left out: {blank} of the PDF's {pages} pages, which have no text and may be scans"
        );
        Ok((scribe.text, (blank > 0).then_some(note)))
    }
}

/// The library unpacks without a limit, and makes what it can of a corrupt stream.
fn check_streams(pdf: &Pdf) -> Result<(), String> {
    let mut room = UNPACKED_MIB << 20;
    for stream in pdf.objects().into_iter().filter_map(Object::into_stream) {
        let is_picture =
            stream.dict().get::<Name<'_>>(b"Subtype").is_some_and(|name| &*name == b"Image");
        if is_picture {
            continue;
        }
        let packed = stream.raw_data();
        let mut reader: Box<dyn Read> = Box::new(&packed[..]);
        for _ in
            stream.filters().iter().take(8).take_while(|filter| **filter == Filter::FlateDecode)
        {
            reader = Box::new(flate2::read::ZlibDecoder::new(reader));
        }
        let mut reader = reader.take(room);
        let outcome = std::io::copy(&mut reader, &mut std::io::sink());
        room = reader.limit();
        if room == 0 {
            return Err(format!("the PDF unpacks to more than the limit of {UNPACKED_MIB} MiB"));
        }
        // Contents and fonts have no type. Some writers leave out the checksum.
        if outcome.is_err_and(|error| error.kind() != ErrorKind::UnexpectedEof)
            && !stream.dict().contains_key(b"Type")
        {
            return Err(DAMAGED.to_owned());
        }
    }
    Ok(())
}

/// A PDF has only placed glyphs. Words, lines and paragraphs are the gaps between them.
struct Scribe {
    text: String,
    /// Where the last glyph ended, and its em along the line.
    last: Option<(Point, Vec2)>,
    unmapped: usize,
    deadline: Instant,
}

impl Scribe {
    /// The only way out of the interpreter, once nobody waits. It is no panic, and prints nothing.
    fn stop_if_late(&self) {
        if Instant::now() > self.deadline || self.text.len() > MAX_BYTES {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    fn separate(&mut self, start: Point, em: Vec2) {
        let Some((end, last_em)) = self.last else { return };
        let (gap, square) = (start - end, em.hypot2());
        let (along, down) = (gap.dot(em) / square, gap.cross(em) / square);
        let is_resized = !(0.8..1.25).contains(&(square / last_em.hypot2()));
        if down.abs() < 0.6 {
            match (along, self.text.ends_with(' ')) {
                // Cells of a table stand far apart.
                (2.5.., _) => self.text.push_str(" | "),
                // A space that is written over is a soft hyphen that was not needed.
                (-0.7..-0.15, true) => drop(self.text.pop()),
                (..-0.7 | 0.15.., false) => self.text.push(' '),
                _ => {}
            }
        } else if down.abs() > 1.9 && down.abs() < 20.0 || is_resized {
            self.text.push_str("\n\n");
        } else if self
            .text
            .strip_suffix(['-', '\u{AD}', '\u{2010}'])
            .is_some_and(|word| word.ends_with(char::is_lowercase))
        {
            self.text.pop();
        } else {
            self.text.push('\n');
        }
    }
}

impl Device<'_> for Scribe {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        /// Glyphs are drawn on a grid of this many units to the em.
        const UNITS: f64 = 1000.0;
        self.stop_if_late();
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let start = transform * Point::ZERO;
            let em = transform * Point::new(UNITS, 0.0) - start;
            self.separate(start, em);
            self.last =
                Some((transform * Point::new(advance.map_or(UNITS / 2.0, f64::from), 0.0), em));
            match glyph.as_unicode() {
                Some(BfString::Char(letter)) => {
                    match ['ﬀ', 'ﬁ', 'ﬂ', 'ﬃ', 'ﬄ'].iter().position(|own| *own == letter)
                    {
                        Some(at) => self.text.push_str(["ff", "fi", "fl", "ffi", "ffl"][at]),
                        None => self.text.push(letter),
                    }
                }
                Some(BfString::String(letters)) => self.text.push_str(&letters),
                None => self.unmapped += 1,
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}

    /// Every form has a clip, so forms that multiply each other end here.
    fn push_clip_path(&mut self, _: &ClipPath) {
        self.stop_if_late();
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'_>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
