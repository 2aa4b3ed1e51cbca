//! Results out. A file is written whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

pub(crate) enum Output {
    /// Standard output, or something like `/dev/null` that cannot be replaced.
    Stream { stream: BufWriter<Box<dyn Write>>, colour: bool },
    /// A file beside the target, which takes its place at the end. On Linux it has no name until
    /// then, so even a killed run leaves nothing behind.
    Draft { draft: BufWriter<AtomicWriteFile>, target: PathBuf },
}

impl Output {
    /// Without a path, or with `-`, standard output.
    pub(crate) fn new(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != "-") else {
            let colour =
                anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
            return Ok(Self::Stream {
                stream: BufWriter::new(Box::new(std::io::stdout())),
                colour,
            });
        };
        Self::to_file(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn to_file(path: &Path) -> std::io::Result<Self> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Self::Stream {
                stream: BufWriter::new(Box::new(File::create(path)?)),
                colour: false,
            });
        }
        // Following links, so that a link is not replaced by a file.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = AtomicWriteFile::open(&target)?;
        Ok(Self::Draft { draft: BufWriter::new(draft), target })
    }

    pub(crate) fn has_colour(&self) -> bool {
        matches!(self, Self::Stream { colour: true, .. })
    }

    pub(crate) fn write(&mut self, text: &str) -> Result<()> {
        Ok(self.write_all(text.as_bytes())?)
    }

    /// Without this call, a file is left as it was.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Self::Draft { draft, target } = self else { return Ok(()) };
        let replace = || -> Result<()> {
            ensure!(
                !crate::input::was_opened(&target),
                "it is also an input; choose another output"
            );
            let draft = draft.into_inner().map_err(std::io::IntoInnerError::into_error)?;
            Ok(draft.commit()?)
        };
        replace().with_context(|| format!("cannot write {}", target.display()))
    }

    /// Writes all of `bytes` and finishes.
    pub(crate) fn put(path: Option<&Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let mut output = Self::new(path)?;
        output.write_all(bytes.as_ref())?;
        output.finish()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        match self {
            Self::Stream { stream, .. } => stream.write(bytes),
            Self::Draft { draft, target } => draft.write(bytes).map_err(|error| {
                std::io::Error::new(
                    error.kind(),
                    format!("cannot write {}: {error}", target.display()),
                )
            }),
        }
    }

    /// Shows what a stream has been given so far.
    fn flush(&mut self) -> std::io::Result<()> {
        if let Self::Stream { stream, .. } = self { stream.flush() } else { Ok(()) }
    }
}

/// One JSON object on a line.
pub(crate) fn json_line(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

/// Writes named documents into a folder, which is made if need be.
pub(crate) fn put_all(folder: &Path, documents: &[(impl AsRef<Path>, String)]) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    documents.iter().try_for_each(|(name, text)| Output::put(Some(&folder.join(name)), text))
}
